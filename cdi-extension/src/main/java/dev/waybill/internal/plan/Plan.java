package dev.waybill.internal.plan;

import dev.waybill.internal.codec.JsonLibrary;
import dev.waybill.internal.threads.ThreadKind;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** All that the runtime needs to know. Transports are in start order. */
public record Plan(
        Duration grace,
        ThreadKind threads,
        JsonLibrary json,
        List<String> propagatedHeaders,
        List<TransportPlan> transports,
        List<QueuePlan> queues,
        Map<String, ClientPlan> clients) {

    public List<QueuePlan> activeQueues() {
        return queues.stream().filter(QueuePlan::active).toList();
    }
}
