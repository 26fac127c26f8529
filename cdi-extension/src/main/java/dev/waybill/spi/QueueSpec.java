package dev.waybill.spi;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One physical queue.
 *
 * @param group the consuming group; a request queue is shared by all groups
 * @param patterns what it carries; more than one only with an address
 * @param request whether it carries requests, which are never retried or stored as dead letters
 * @param address the name of an adopted queue or stream, or null to derive one from group and pattern
 * @param declare false if the queue itself must be left alone; what retries and dead letters need is still made
 * @param limits its bounds
 * @param retryDelays every delay that a retry from this queue can have, ascending, in whole milliseconds
 * @param topic whether its one pattern is a topic, so that a message's own {@link Wire#PATTERN} counts
 *
 */
public record QueueSpec(
        String group,
        List<String> patterns,
        boolean request,
        @Nullable String address,
        boolean declare,
        Limits limits,
        List<Duration> retryDelays,
        boolean topic) {

    public QueueSpec {
        patterns = List.copyOf(patterns);
        retryDelays = List.copyOf(retryDelays);
    }

    /** A queue that is no topic's. */
    public QueueSpec(
            String group,
            List<String> patterns,
            boolean request,
            @Nullable String address,
            boolean declare,
            Limits limits,
            List<Duration> retryDelays) {
        this(group, patterns, request, address, declare, limits, retryDelays, false);
    }

    /** The first pattern, which is the only one unless there is an address. */
    public String pattern() {
        return patterns.get(0);
    }

    /** The address, or else {@code <group>.<pattern>}, where a request's group is {@code waybill}. */
    public String name() {
        return address != null ? address : (request ? "waybill" : group) + "." + pattern();
    }

    /** The most unsettled messages that one source may hold, beside those whose copies the broker holds up. */
    public int prefetch() {
        return limits.prefetch();
    }

    /** How long a delivery stays with its holder unless renewed. */
    public Duration lease() {
        return limits.lease();
    }

    /**
     * A queue's bounds.
     *
     * @param prefetch the most unsettled messages that one source may hold
     * @param maxBuffered the most bytes that it should hold, and that a page of dead letters should have
     * @param lease how long a delivery stays with its holder unless renewed
     * @param maxAttempts the attempt on which a failure is final; the core gives up 20 returns beyond it
     * @param maxLength how many waiting events make the queue refuse publishes, or null for no bound
     * @param deadLetterRetention how long dead letters are kept, or null for ever
     */
    public record Limits(
            int prefetch,
            long maxBuffered,
            Duration lease,
            int maxAttempts,
            @Nullable Integer maxLength,
            @Nullable Duration deadLetterRetention) {
        private static final int CRASH_LOOP_MARGIN = 20;

        /** How many unsettled returns make an event a dead letter. */
        public long crashLoopReturns() {
            return (long) maxAttempts + CRASH_LOOP_MARGIN;
        }
    }
}
