package dev.waybill;

import java.time.Duration;

/**
 * Thrown by an event handler to get its event again after a delay, as after an HTTP 429. It uses no attempt, and is no
 * failure: nothing is logged, and no observer is told. It is found among the causes of a wrapper.
 */
public class RetryLater extends RuntimeException {
    private static final long serialVersionUID = 1L;
    private static final Duration LONGEST = Duration.ofDays(366);

    private final Duration delay;

    /** The delay is a year at most. With zero or less, the event waits for its queue's {@code retry-delay}. */
    public RetryLater(Duration delay) {
        super("Retry after " + delay);
        if (delay.compareTo(LONGEST) > 0) {
            throw new IllegalArgumentException("A delay is a year at most, not " + delay);
        }
        this.delay = delay;
    }

    /** How long the event waits. */
    public Duration delay() {
        return delay;
    }
}
