package dev.waybill.internal.time;

import java.time.Instant;

/** The clock and timer behind delays, leases, timeouts and budgets. A bean of this type replaces the system's. */
public interface Timekeeper {
    long nanoTime();

    Instant now();

    /** The task must not block. */
    Alarm schedule(long delayNanos, Runnable task);

    /** Pauses the calling thread for a moment, to let work gather. An interrupt ends the pause and stays set. */
    void pause(long nanos);

    /** A scheduled task. */
    interface Alarm {
        Alarm NONE = () -> {};

        void cancel();
    }
}
