package dev.waybill;

import java.time.Duration;

/**
 * A handle that reads event queues, either without end or in bounded passes. Its life is one-way: once stopped, it
 * stays so. The application's shutdown stops it too. All methods may be called from any thread.
 */
public interface EventConsumer {
    /** The budget of {@link #drainOnce()}. */
    Duration DEFAULT_BUDGET = Duration.ofSeconds(25);

    /**
     * Begins every queue's loop. Does nothing if started or stopped.
     *
     * @throws IllegalStateException while a drain runs
     */
    void start();

    /** Drains for at most {@link #DEFAULT_BUDGET}. */
    default DrainSummary drainOnce() {
        return drainOnce(DEFAULT_BUDGET);
    }

    /**
     * Handles what is due, on worker threads, until every queue reads empty or the budget is spent. It never waits for
     * messages. The budget is checked between callbacks, so a pass can overrun it by one callback.
     *
     * @throws IllegalStateException if this handle is started, draining or stopped
     * @throws TransportUnsupportedException if a transport keeps no queue
     */
    DrainSummary drainOnce(Duration budget);

    /**
     * Starts no new read or callback, releases unstarted messages, and returns when running callbacks have settled. It
     * ends a drain the same way. Called from a handler, it only signals.
     */
    void stop();
}
