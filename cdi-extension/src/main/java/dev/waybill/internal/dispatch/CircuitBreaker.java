package dev.waybill.internal.dispatch;

import static java.util.Objects.requireNonNullElse;

import dev.waybill.internal.plan.QueuePlan;
import dev.waybill.internal.time.Timekeeper;
import dev.waybill.spi.ThrottledLog;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;

/**
 * Trips after so many retryable failures in a row. Failures then use no attempt, and events are tried one at a time until
 * one succeeds.
 *
 * <p>The wait between tries grows only with the number of different events that have failed. So an outage slows the tries,
 * and one poison event does not.
 */
public final class CircuitBreaker {
    private final QueuePlan plan;
    private final int threshold;
    private final Timekeeper time;
    private final ThrottledLog trips = new ThrottledLog(System.getLogger(CircuitBreaker.class.getName()));
    private final Set<Object> failedTries = new HashSet<>();
    private volatile int failures;
    private volatile long nextTry;

    public CircuitBreaker(QueuePlan plan, Timekeeper time) {
        this.plan = plan;
        this.threshold = plan.policy().pauseAfterFailures();
        this.time = time;
    }

    public boolean isTripped() {
        return threshold > 0 && failures >= threshold;
    }

    /** When the next event may be tried, while it is tripped. */
    public long nextTry() {
        return nextTry;
    }

    public boolean mayTry() {
        return time.nanoTime() - nextTry >= 0;
    }

    void succeeded() {
        if (failures > 0) {
            synchronized (this) {
                failures = 0;
                failedTries.clear();
            }
        }
    }

    /** Returns whether the failure uses no attempt. */
    boolean failed(ReceivedMessage message) {
        return threshold > 0 && record(message);
    }

    private synchronized boolean record(ReceivedMessage message) {
        boolean wasTripped = isTripped();
        // Handlers that were running at the trip fail together, and must not lengthen the wait together.
        if (wasTripped && !mayTry()) {
            return true;
        }
        if (wasTripped || failures + 1 == threshold) {
            if (failedTries.size() <= plan.spec().retryDelays().size()) {
                failedTries.add(requireNonNullElse(
                        message.id(), Arrays.hashCode(message.delivery().body())));
            }
            int others = failedTries.size() - 1;
            nextTry =
                    time.nanoTime() + (others == 0 ? 0 : plan.retryDelay(others).toNanos());
        }
        failures = Math.min(threshold, failures + 1);
        if (!wasTripped && isTripped()) {
            trips.warn(() -> plan.name() + " is paused after " + threshold
                    + " failures in a row, and tries one event at a time");
        }
        return wasTripped;
    }
}
