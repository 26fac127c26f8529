package dev.waybill.rabbitmq;

import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/**
 * The delays in which an event reaches a set time. A message expires only at the head of its queue, so each delay needs a
 * wait queue of its own, and a long wait is made of several.
 */
final class DelayLadder {
    /** From half a second, which an event can be late by, to 97 days. */
    static final List<Duration> RUNGS = Stream.iterate(Duration.ofMillis(500), rung -> rung.multipliedBy(4))
            .limit(13)
            .toList();

    /** Its wait queue is made with any other's, so that one look tells whether a queue has ever had a delay. */
    static final Duration LOWEST = RUNGS.get(0);

    private DelayLadder() {}

    /** The longest delay that does not pass the time, or else the shortest. */
    static Duration step(Duration left) {
        return RUNGS.stream()
                .reduce((chosen, next) -> next.compareTo(left) <= 0 ? next : chosen)
                .orElseThrow();
    }
}
