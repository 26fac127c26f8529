package dev.waybill.internal.runtime;

import dev.waybill.internal.connection.ReconnectingTransport;
import dev.waybill.internal.consume.QueueStatus;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * Whether the application can do its messaging.
 *
 * @param details what is not working, and why
 */
public record Status(boolean ready, Map<String, String> details) {
    public static Status notReady(String state) {
        return new Status(false, Map.of("state", state));
    }

    static Status of(
            Collection<ReconnectingTransport> connections, List<QueueStatus> queues, List<Participant> participants) {
        boolean ready = true;
        Map<String, String> details = new TreeMap<>();
        for (ReconnectingTransport connection : connections) {
            Optional<String> trouble = connection.trouble();
            details.put(
                    "transport " + connection.plan().name(),
                    trouble.map(why -> "down: " + why).orElse("up"));
            ready &= trouble.isEmpty() || !connection.plan().readiness();
        }
        for (QueueStatus status : queues) {
            String name = status.queue().plan().name();
            if (status.trouble() != null) {
                details.put("queue " + name, "down: " + status.trouble());
                ready &= !status.queue().connection().plan().readiness();
            }
            if (!status.stuck().isEmpty()) {
                details.put("stuck " + name, String.join(", ", status.stuck()));
            }
        }
        participants.forEach(participant -> details.putAll(participant.details()));
        return new Status(ready, details);
    }
}
