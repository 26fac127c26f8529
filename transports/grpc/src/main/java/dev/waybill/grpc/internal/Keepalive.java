package dev.waybill.grpc.internal;

import java.time.Duration;
import java.util.Collections;
import java.util.List;

/**
 * How soon a client pings a silent server. A server with gRPC's defaults accepts a ping every five minutes, and ends the
 * connection at the third early one since it last answered. So frequent pings are safe only under calls that end first.
 *
 * @param interval the silence before a ping
 * @param longestCall the longest deadline for which that interval is safe
 */
record Keepalive(Duration interval, Duration longestCall) {
    /** The least that the client library allows. */
    static final Duration SHORTEST = Duration.ofSeconds(10);

    static final Duration ALWAYS_ACCEPTED = Duration.ofMinutes(5);
    static final Duration PING_TIMEOUT = Duration.ofSeconds(10);
    private static final Duration UNLIMITED = Duration.ofNanos(Long.MAX_VALUE);

    /** The shortest interval that suits a client's usual calls on any server. */
    static Keepalive forDeadline(Duration deadline) {
        Duration interval = Collections.max(List.of(SHORTEST, deadline.dividedBy(2)));
        return interval.compareTo(ALWAYS_ACCEPTED) < 0
                ? new Keepalive(interval, Collections.max(List.of(deadline, interval.multipliedBy(2))))
                : forAllCalls(ALWAYS_ACCEPTED);
    }

    /** An interval that the server is known to accept. */
    static Keepalive forAllCalls(Duration interval) {
        return new Keepalive(interval, UNLIMITED);
    }
}
