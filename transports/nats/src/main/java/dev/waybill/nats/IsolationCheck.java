package dev.waybill.nats;

import dev.waybill.MessagingException;
import dev.waybill.TransportUnavailableException;
import dev.waybill.spi.Transport;
import io.nats.client.api.ClusterInfo;
import io.nats.client.api.Replica;
import io.nats.client.api.StreamInfo;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Leaves a server that is cut off from its cluster. Such a server still answers pings, and from there a partition looks
 * like an election. So the connection counts as lost only when another server reaches a stream's leader and this one does not.
 * A server in lame-duck mode is left by {@link ConnectionSwitch}, which fails nothing in flight.
 */
final class IsolationCheck {
    private static final Duration PAUSE = Duration.ofSeconds(1);
    /** Longer than any election. After so many failed checks in a row, only one in as many asks another server. */
    private static final int EAGER_CHECKS = 30;
    /** A leader calls its followers every second. */
    private static final Duration LONGEST_SILENCE = Duration.ofMillis(2500);

    private static final int NOT_FOUND = 404;

    private final NatsClient client;
    private volatile @Nullable String stream;

    IsolationCheck(NatsClient client) {
        this.client = client;
    }

    void start(Transport.Listener listener) {
        if (client.hasOtherServers()) {
            // Closing a connection interrupts its check. One that was replaced stays open for a while, and no longer
            // counts.
            var unused = client.attach(connector -> {
                AtomicBoolean replaced = new AtomicBoolean();
                connector.threads().inBackground(() -> run(connector, replaced, listener));
                return () -> replaced.set(true);
            });
        }
    }

    boolean hasStream() {
        return stream != null;
    }

    /** One stream is enough, since a partition cuts a server off from all. */
    void watch(String stream) {
        this.stream = stream;
    }

    private void run(Connector own, AtomicBoolean replaced, Transport.Listener listener) {
        try {
            int failures = 0;
            while (!replaced.get()) {
                Thread.sleep(PAUSE.toMillis());
                String watched = stream;
                if (watched == null || reachesLeader(own, watched)) {
                    failures = 0;
                } else if ((++failures <= EAGER_CHECKS || failures % EAGER_CHECKS == 0)
                        && nextServerReachesLeader(watched)
                        && !reachesLeader(own, watched)
                        && !own.isLameDuck()
                        && !replaced.get()) {
                    listener.lost(new TransportUnavailableException("The NATS server is cut off from the leader of '"
                            + watched + "', which another can reach"));
                    return;
                }
            }
        } catch (InterruptedException closing) {
            Thread.currentThread().interrupt();
        }
    }

    private boolean nextServerReachesLeader(String stream) {
        try {
            Connector next = client.toNextServer();
            try {
                next.connect();
                return reachesLeader(next, stream);
            } finally {
                next.close(Duration.ZERO);
            }
        } catch (MessagingException unreachable) {
            return false;
        }
    }

    private boolean reachesLeader(Connector through, String stream) {
        try {
            StreamInfo info = ServerCalls.call(
                    "look up " + stream,
                    () -> new StreamInfo(through.connection()
                            .requestWithTimeout(client.api() + "STREAM.INFO." + stream, null, ServerCalls.RETRY_AFTER)
                            .get(ServerCalls.RETRY_AFTER.toMillis(), TimeUnit.MILLISECONDS)));
            return info.hasError() ? info.getErrorCode() == NOT_FOUND : hasQuorum(info.getClusterInfo());
        } catch (MessagingException unanswered) {
            return false;
        }
    }

    /** A leader that is cut off goes on answering for some ten seconds, but tells how long its followers have been silent. */
    private static boolean hasQuorum(@Nullable ClusterInfo cluster) {
        List<Replica> followers = cluster == null ? null : cluster.getReplicas();
        if (cluster == null || followers == null || followers.isEmpty()) {
            return true;
        }
        long heard = followers.stream()
                .filter(follower -> follower.getActive().compareTo(LONGEST_SILENCE) < 0)
                .count();
        return cluster.getLeader() != null && 2 * (heard + 1) > followers.size() + 1;
    }
}
