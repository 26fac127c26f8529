package dev.waybill.internal.plan;

import static java.util.Objects.requireNonNull;

import dev.waybill.internal.contract.HandlerMethod;
import dev.waybill.spi.QueueSpec;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A queue with its handlers and policy.
 *
 * @param transport null only if the queue is idle
 */
public record QueuePlan(
        QueueSpec spec,
        @Nullable TransportPlan transport,
        boolean active,
        Policy policy,
        List<HandlerMethod> handlers) {

    /**
     * What only the core needs to know of a queue.
     *
     * @param transactional whether it names an inbox, even one on {@code memory}, which records nothing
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
            ForeignMessages foreign) {}

    public String name() {
        return spec.name();
    }

    /** Whether it is an outbox, whose events go to the relay. */
    public boolean isOutbox() {
        return handlers.isEmpty();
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
        Duration tenth = waited.dividedBy(10);
        return spec.retryDelays().stream()
                .reduce((chosen, next) -> next.compareTo(tenth) <= 0 ? next : chosen)
                .orElseThrow();
    }
}
