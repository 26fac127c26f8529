package dev.waybill.internal.plan;

import static java.util.Objects.requireNonNull;

import dev.waybill.internal.contract.HandlerMethod;
import dev.waybill.spi.Feature;
import dev.waybill.spi.QueueSpec;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A queue with its handlers and policy.
 *
 * @param transport null only if the queue is idle
 * @param former whether its pattern has moved to a topic, so that it is read only while it exists
 *
 */
public record QueuePlan(
        QueueSpec spec,
        @Nullable TransportPlan transport,
        boolean active,
        Policy policy,
        List<HandlerMethod> handlers,
        Sharing sharing,
        boolean former) {
    /** How the replicas of a group share it. */
    public enum Sharing {
        /** Each takes what it has room for. */
        COMPETING,
        /** One owns it, and the others stand by. */
        ORDERED,
        /** Each gets every event. */
        BROADCAST
    }

    /**
     * What only the core needs to know of a queue.
     *
     * @param transactional whether it names an inbox, even one on {@code memory}, which records nothing
     * @param ignored the patterns of a topic that are dropped for want of a handler; {@code *} stands for all
     * @param pauseAfterFailures 0 if it has no breaker
     *
     */
    public record Policy(
            boolean autostart,
            int defaultVersion,
            int concurrency,
            int batchSize,
            Duration handlerTimeout,
            long maxMessageSize,
            @Nullable TransportPlan inbox,
            boolean transactional,
            Duration inboxRetention,
            Duration rolloutWindow,
            ForeignMessages foreign,
            Set<String> ignored,
            int pauseAfterFailures) {}

    public String name() {
        return spec.name() + suffix();
    }

    /** What users call it. */
    public String label() {
        return spec.pattern() + suffix();
    }

    /** Whether the name is its own, or the pattern or topic of one of its handlers. */
    public boolean goesBy(String name) {
        return spec.patterns().contains(name)
                || name.equals(label())
                || handlers.stream()
                        .anyMatch(handler -> handler.contract().pattern().equals(name)
                                || handler.operation().destination().equals(name));
    }

    public boolean isBroadcast() {
        return sharing == Sharing.BROADCAST;
    }

    /** Whether a failed event waits in this replica, and not at the broker. */
    public boolean retriesInPlace() {
        return sharing != Sharing.COMPETING;
    }

    public boolean canRetry() {
        return retriesInPlace() || activeTransport().capabilities().redelivery();
    }

    public boolean keepsDeadLetters() {
        return !isBroadcast() && activeTransport().capabilities().deadLetter();
    }

    /** Whether it is an outbox, whose events go to the relay. */
    public boolean isOutbox() {
        return handlers.isEmpty() && !isBroadcast();
    }

    public TransportPlan activeTransport() {
        return requireNonNull(transport);
    }

    /** The delay after a failure on this attempt. */
    public Duration retryDelay(int attempt) {
        return spec.retryDelays().get(Math.min(attempt, spec.retryDelays().size()) - 1);
    }

    /**
     * The next delay of a postponed event: the longest retry delay within a tenth of its wait so far, or else the
     * shortest.
     */
    public Duration postponement(Duration waited) {
        return longestRetryDelayWithin(waited.dividedBy(10));
    }

    /** The next delay of an event that is due after so long. */
    public Duration stepTowards(Duration left) {
        return activeTransport().has(Feature.ANY_DELAY) ? left : longestRetryDelayWithin(left);
    }

    private String suffix() {
        return isBroadcast() ? ":broadcast" : "";
    }

    private Duration longestRetryDelayWithin(Duration limit) {
        return spec.retryDelays().stream()
                .reduce((chosen, next) -> next.compareTo(limit) <= 0 ? next : chosen)
                .orElseThrow();
    }
}
