package dev.waybill;

/** The injectable maker of handles on event queues. Making one calls no broker. */
public interface Consumers {
    /**
     * A new handle on the queues of these patterns, or on all active event queues if none is given.
     *
     * @throws IllegalArgumentException for a pattern that is not an active event pattern
     */
    EventConsumer create(String... patterns);
}
