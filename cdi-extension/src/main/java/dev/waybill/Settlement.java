package dev.waybill;

import java.time.Duration;

/** What becomes of a message after one delivery. */
public sealed interface Settlement {
    /** The one acknowledgement. */
    Ack ACK = new Ack();

    /** The message is done with. */
    record Ack() implements Settlement {}

    /**
     * The message returns to this group alone.
     *
     * @param delay how long it waits first; positive
     */
    record Retry(Duration delay) implements Settlement {
        public Retry {
            if (delay.isNegative() || delay.isZero()) {
                throw new IllegalArgumentException("A retry needs a positive delay, not " + delay);
            }
        }
    }

    /**
     * The message becomes a dead letter.
     *
     * @param reason one of {@link Reasons}
     * @param error what went wrong, in one line of at most 256 characters
     */
    record Dead(String reason, String error) implements Settlement {}
}
