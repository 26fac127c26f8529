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
 * @param attempt the attempt that has ended, which after retries in place is beyond the delivery's own
 * @param postponedSince null, unless the settlement is a retry that uses no attempt. The next delivery then gives this
 *     time as its {@link Delivery#postponedSince()}
 * @param notBefore null, unless that retry waits for a set time. A copy with {@link #retryHeaders()} may come back sooner,
 *     and is then postponed again
 * @param stackTrace null, unless the settlement is a death by an exception
 */
public record Settled(
        Delivery delivery,
        Settlement settlement,
        int attempt,
        @Nullable Instant postponedSince,
        @Nullable Instant notBefore,
        @Nullable String stackTrace) {
    /** An outcome that is no postponement. */
    public Settled(Delivery delivery, Settlement settlement) {
        this(delivery, settlement, null);
    }

    /** An outcome with no set time. */
    public Settled(Delivery delivery, Settlement settlement, @Nullable Instant postponedSince) {
        this(delivery, settlement, delivery.attempt(), postponedSince, null, null);
    }

    /** The attempt that a retry comes back as. */
    public int nextAttempt() {
        return attempt + (postponedSince == null ? 1 : 0);
    }

    /** The headers to add to a retry copy, in place of any with the same names. */
    public Map<String, String> retryHeaders() {
        String next = Integer.toString(nextAttempt());
        if (postponedSince == null) {
            return Map.of(Wire.ATTEMPT, next);
        }
        String since = Long.toString(postponedSince.toEpochMilli());
        return notBefore == null
                ? Map.of(Wire.ATTEMPT, next, Wire.POSTPONED_SINCE, since)
                : Map.of(
                        Wire.ATTEMPT,
                        next,
                        Wire.POSTPONED_SINCE,
                        since,
                        Wire.NOT_BEFORE,
                        Long.toString(notBefore.toEpochMilli()));
    }
}
