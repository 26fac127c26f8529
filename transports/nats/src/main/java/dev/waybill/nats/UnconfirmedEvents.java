package dev.waybill.nats;

import dev.waybill.spi.Monitors;
import dev.waybill.spi.Outgoing;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The events that await their stream's answer, oldest first. A cluster that loses a leader never answers those on their
 * way to it, and they would fill their sender's window until their own, far longer, timeout.
 */
final class UnconfirmedEvents {
    static final Duration TICK = Duration.ofMillis(500);
    /** Counted in ticks, so that a pause of this process is not taken for the server's. */
    static final int TIMEOUT_TICKS = 8;

    private final Map<Outgoing, Long> sentAt = new LinkedHashMap<>();
    private long now;
    private @Nullable Outgoing oldest;
    private long oldestSince;

    synchronized void add(Outgoing event) {
        sentAt.put(event, now);
    }

    synchronized void remove(Outgoing event) {
        sentAt.remove(event);
        if (sentAt.isEmpty()) {
            oldest = null;
            notifyAll();
        }
    }

    /**
     * Returns the events to fail. While confirms keep coming, as on a slow network, the oldest changes and none is
     * failed.
     */
    synchronized List<Outgoing> tick() {
        now++;
        Outgoing first = sentAt.isEmpty() ? null : sentAt.keySet().iterator().next();
        if (!Objects.equals(first, oldest)) {
            oldest = first;
            oldestSince = now;
        }
        if (now - oldestSince < TIMEOUT_TICKS) {
            return List.of();
        }
        return sentAt.entrySet().stream()
                .takeWhile(sent -> now - sent.getValue() >= TIMEOUT_TICKS)
                .map(Map.Entry::getKey)
                .toList();
    }

    synchronized List<Outgoing> all() {
        return List.copyOf(sentAt.keySet());
    }

    synchronized void awaitNone(Duration limit) {
        Monitors.await(this, sentAt::isEmpty, limit);
    }
}
