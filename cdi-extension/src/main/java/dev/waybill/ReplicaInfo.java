package dev.waybill;

import java.util.List;

/**
 * What one live replica has last said of itself.
 *
 * @param id new with each start
 * @param host the value of {@code HOSTNAME} or {@code COMPUTERNAME} there, or empty
 * @param self whether it is the one that was asked
 * @param queues its active queues, without the broker's counts
 */
public record ReplicaInfo(String id, String host, boolean self, List<QueueInfo> queues) {
    public ReplicaInfo {
        queues = List.copyOf(queues);
    }
}
