package dev.waybill.spi;

import dev.waybill.Settlement;
import dev.waybill.TransportUnsupportedException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A batch for {@link Source#settle}, sorted by what becomes of each delivery. Each list keeps the batch's order.
 *
 * @param <D> the transport's kind of delivery
 * @param acks those that are done with
 * @param retries those that come back after a delay
 * @param deaths those that become dead letters
 */
public record SortedBatch<D extends Delivery>(List<D> acks, List<Retry<D>> retries, List<Death<D>> deaths) {
    /**
     * A delivery that comes back.
     *
     * @param <D> the transport's kind of delivery
     * @param delivery what the source gave
     * @param delay how long it waits first
     * @param settled gives its next attempt, and the headers of its copy
     */
    public record Retry<D>(D delivery, Duration delay, Settled settled) {}

    /**
     * A delivery that becomes a dead letter.
     *
     * @param <D> the transport's kind of delivery
     * @param delivery what the source gave
     * @param cause its reason and error
     * @param attempt the attempt that it died on
     * @param stackTrace null if no exception was thrown
     */
    public record Death<D>(
            D delivery,
            Settlement.Dead cause,
            int attempt,
            @Nullable String stackTrace) {
        /** The headers to add to its copy, with any {@link Wire#STACK_TRACE}. */
        public Map<String, String> headers(Instant time) {
            Map<String, String> headers = new HashMap<>(Wire.deathHeaders(cause, attempt, time));
            if (stackTrace != null) {
                headers.put(Wire.STACK_TRACE, stackTrace);
            }
            return headers;
        }
    }

    /** Sorts a batch. A kind of settlement that has no list here is refused, so that none passes for an acknowledgement. */
    public static <D extends Delivery> SortedBatch<D> of(List<Settled> batch, Class<D> type) {
        SortedBatch<D> sorted = new SortedBatch<>(new ArrayList<>(batch.size()), new ArrayList<>(), new ArrayList<>());
        for (Settled settled : batch) {
            D delivery = type.cast(settled.delivery());
            if (settled.settlement() instanceof Settlement.Ack) {
                sorted.acks.add(delivery);
            } else if (settled.settlement() instanceof Settlement.Retry retry) {
                sorted.retries.add(new Retry<>(delivery, retry.delay(), settled));
            } else if (settled.settlement() instanceof Settlement.Dead dead) {
                sorted.deaths.add(new Death<>(delivery, dead, settled.attempt(), settled.stackTrace()));
            } else {
                throw new TransportUnsupportedException("This transport cannot apply " + settled.settlement());
            }
        }
        return sorted;
    }
}
