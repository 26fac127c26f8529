package dev.waybill.spi;

import dev.waybill.Settlement;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A delivery with its outcome.
 *
 * @param delivery what the source gave
 * @param settlement what becomes of it
 * @param postponedSince null, unless the settlement is a retry that uses no attempt. The next delivery then gives this
 *     time as its {@link Delivery#postponedSince()}
 */
public record Settled(
        Delivery delivery, Settlement settlement, @Nullable Instant postponedSince) {
    /** An outcome that is no postponement. */
    public Settled(Delivery delivery, Settlement settlement) {
        this(delivery, settlement, null);
    }

    /** The attempt that a retry comes back as. */
    public int nextAttempt() {
        return delivery.attempt() + (postponedSince == null ? 1 : 0);
    }

    /** The headers to add to a retry copy. */
    public Map<String, String> retryHeaders() {
        String attempt = Integer.toString(nextAttempt());
        return postponedSince == null
                ? Map.of(Wire.ATTEMPT, attempt)
                : Map.of(Wire.ATTEMPT, attempt, Wire.POSTPONED_SINCE, Long.toString(postponedSince.toEpochMilli()));
    }
}
