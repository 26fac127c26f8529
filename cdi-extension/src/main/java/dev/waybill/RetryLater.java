package dev.waybill;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Thrown by an event handler to get its event again after a delay, as after an HTTP 429. It uses no attempt, and is no
 * failure: nothing is logged, and no observer is told. It is found among the causes of a wrapper.
 */
public class RetryLater extends RuntimeException {
    private static final long serialVersionUID = 1L;
    private static final Duration LONGEST = Duration.ofDays(366);

    private final Duration delay;

    /** The delay is a year at most. With null, zero or less, the event waits for its queue's {@code retry-delay}. */
    public RetryLater(@Nullable Duration delay) {
        super("Retry after " + delay);
        if (delay != null && delay.compareTo(LONGEST) > 0) {
            throw new IllegalArgumentException("A delay is a year at most, not " + delay);
        }
        this.delay = delay == null ? Duration.ZERO : delay;
    }

    /** How long the event waits. */
    public Duration delay() {
        return delay;
    }
}
