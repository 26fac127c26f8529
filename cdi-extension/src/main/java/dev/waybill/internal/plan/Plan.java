package dev.waybill.internal.plan;

import dev.waybill.internal.threads.ThreadKind;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * All that the runtime needs to know.
 *
 * @param transports in start order
 * @param topics the topic of each pattern that has one
 * @param control the broadcast between the group's replicas, or null if they need none
 */
public record Plan(
        Duration grace,
        ThreadKind threads,

        List<String> propagatedHeaders,
        List<TransportPlan> transports,
        List<QueuePlan> queues,
        Map<String, ClientPlan> clients,
        Map<String, String> topics,
        @Nullable BusPlan bus,
        @Nullable QueuePlan control) {

    public List<QueuePlan> activeQueues() {
        return queues.stream().filter(QueuePlan::active).toList();
    }
}
