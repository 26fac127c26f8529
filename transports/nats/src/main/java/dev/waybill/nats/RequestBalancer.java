package dev.waybill.nats;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.waybill.MessagingException;
import dev.waybill.TransportUnavailableException;
import dev.waybill.spi.Monitors;
import dev.waybill.spi.QueueSpec;
import dev.waybill.spi.ReplyAddress;
import dev.waybill.spi.Subscription;
import dev.waybill.spi.Wire;
import io.nats.client.Message;
import io.nats.client.NUID;
import io.nats.client.impl.Headers;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;
import java.util.TreeSet;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Moves one queue's waiting requests to replicas that have room. The server picks a replica at random, however busy. So
 * one that is behind says so, one with room asks for requests, and the first sends it some that have not started and then
 * an end mark. A request is only ever in one place, and so runs at most once.
 *
 * <p>All of it stays under subjects of its own. A replica's address is random, so a user who may only publish there can
 * neither read requests nor add any.
 */
final class RequestBalancer {
    static final String ROOT = "$WAYBILL.requests.";

    private static final Duration BEHIND = Duration.ofMillis(100);
    /** How often requests are offered while some replica takes them. */
    private static final Duration BUSY_PAUSE = Duration.ofMillis(10);

    private static final long MOST_BYTES = 8 << 20;
    private static final byte[] EMPTY = {};
    private static final String ASK = ".ask";
    private static final String RUN = ".run.";
    private static final String END = ".end";

    private final NatsClient client;
    private final QueueSpec queue;
    private final Subscription subscription;
    private final String offers;
    private final String address;
    private final AtomicBoolean working = new AtomicBoolean();
    private Runnable stopTimer = () -> {};
    private Runnable unsubscribe = () -> {};
    private volatile boolean used;
    private volatile boolean subscribed;
    private volatile boolean stopped;
    private volatile long gaveAt = System.nanoTime() - BEHIND.toNanos();
    private @Nullable Long askedAt;

    RequestBalancer(NatsClient client, QueueSpec queue, Subscription subscription) {
        this.client = client;
        this.queue = queue;
        this.subscription = subscription;
        offers = ROOT + name(queue);
        address = offers + "." + NUID.nextGlobal();
    }

    void start() {
        stopTimer = client.attach(connector -> connector.threads().repeat(BEHIND, this::tick));
    }

    /** A queue takes part from its first request, since a server may limit subscriptions. */
    void sawRequest() {
        if (!used) {
            used = true;
        }
    }

    /** Waits for the requests that it has asked for, since no other replica has them. */
    void stop() {
        Runnable leave;
        synchronized (this) {
            stopped = true;
            Monitors.await(this, () -> !isAsking(), ServerCalls.RETRY_AFTER);
            leave = unsubscribe;
        }
        stopTimer.run();
        leave.run();
    }

    /** Replicas share requests only if they serve the same patterns. */
    private static String name(QueueSpec queue) {
        return queue.address() == null
                ? queue.pattern().replace('.', '~')
                : "@"
                        + UUID.nameUUIDFromBytes(
                                new TreeSet<>(queue.patterns()).toString().getBytes(UTF_8));
    }

    private void tick() {
        if (used
                && !stopped
                && (!subscribed || subscription.isBehindBy(BEHIND))
                && working.compareAndSet(false, true)) {
            try {
                client.inBackground(this::work);
            } catch (MessagingException closed) {
                stopped = true;
            }
        }
    }

    private void work() {
        try {
            if (!subscribed) {
                subscribe();
            }
            while (!stopped && subscription.isBehindBy(BEHIND)) {
                client.publish(offers, address, null, EMPTY);
                ServerCalls.pause(System.nanoTime() - gaveAt < BEHIND.toNanos() ? BUSY_PAUSE : BEHIND);
            }
        } catch (TransportUnavailableException ignored) {
            // The next tick tries again, if there is still a connection.
        } catch (MessagingException refused) {
            // Without the subscription, each replica keeps the requests that it gets.
            stopped = true;
        } finally {
            working.set(false);
        }
    }

    private void subscribe() {
        // A queue group of its own, or a request would arrive twice while two connections overlap.
        Runnable leave =
                client.subscribe(List.of(offers, address + ".>"), address, this::receive, revoked -> stopped = true);
        synchronized (this) {
            subscribed = true;
            if (!stopped) {
                unsubscribe = leave;
                return;
            }
        }
        leave.run();
    }

    private void receive(Message message) {
        String subject = message.getSubject();
        String peer = message.getReplyTo();
        boolean fromPeer = peer != null && peer.startsWith(offers + ".") && !peer.equals(address);
        if (subject.startsWith(address + RUN)) {
            String pattern = subject.substring(address.length() + RUN.length());
            subscription.offer(
                    new IncomingMessage(message, queue.address() == null ? null : pattern),
                    client.replies().address(peer));
        } else if (subject.equals(address + END)) {
            ended();
        } else if (fromPeer && subject.equals(offers)) {
            ask(peer);
        } else if (fromPeer && subject.equals(address + ASK)) {
            give(peer, Wire.number(new String(message.getData(), US_ASCII)).orElse(0));
        }
    }

    private synchronized void ask(String peer) {
        int room = subscription.room();
        if (room > 0 && !stopped && !isAsking() && !subscription.isBehindBy(BEHIND)) {
            askedAt = System.nanoTime();
            client.publish(peer + ASK, address, null, Integer.toString(room).getBytes(US_ASCII));
        }
    }

    /** A peer that has died sends no end mark. */
    private synchronized boolean isAsking() {
        return askedAt != null && System.nanoTime() - askedAt < ServerCalls.RETRY_AFTER.toNanos();
    }

    private synchronized void ended() {
        askedAt = null;
        notifyAll();
    }

    private synchronized void give(String peer, long count) {
        long bytesLeft = Math.min(MOST_BYTES, queue.limits().maxBuffered() / 2);
        for (int i = 0; i < count && bytesLeft > 0 && !stopped && subscription.isBehindBy(BEHIND); i++) {
            bytesLeft -= subscription.forwardOldest(
                    (request, replyTo, waited) -> forward((IncomingMessage) request, replyTo, waited, peer));
            gaveAt = System.nanoTime();
        }
        client.publish(peer + END, null, null, EMPTY);
    }

    private boolean forward(IncomingMessage request, @Nullable ReplyAddress replyTo, Duration waited, String peer) {
        Headers headers = request.message.getHeaders();
        OptionalLong timeout = Wire.number(request.header(Wire.TIMEOUT));
        if (timeout.isPresent()) {
            long left = Math.max(0, Math.max(0, timeout.getAsLong()) - waited.toMillis());
            headers = HeaderText.without(headers, Wire.TIMEOUT::equals).put(Wire.TIMEOUT, Long.toString(left));
        }
        try {
            client.publish(
                    peer + RUN + requireNonNullElse(request.pattern, queue.pattern()),
                    replyTo == null ? null : replyTo.address(),
                    headers,
                    request.body());
            return true;
        } catch (MessagingException notSent) {
            return false;
        }
    }
}
