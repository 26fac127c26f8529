package dev.waybill.nats;

import dev.waybill.MessagingException;
import dev.waybill.TransportUnavailableException;
import io.nats.client.Message;
import io.nats.client.Subscription;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Counts the deleted consumers of streams, from the server's advisories. A stream sends that advisory through the same
 * queue as its confirmations, and before it drops any event. The subscription has no thread of its own, so an advisory is
 * counted here before any confirmation that came after it is looked at.
 */
final class ConsumerDeletions {
    private static final Logger LOG = System.getLogger(ConsumerDeletions.class.getName());
    private static final String PREFIX = "$JS.EVENT.ADVISORY.CONSUMER.DELETED.";
    static final String SUBJECT = PREFIX + "*.*";

    private final Map<String, AtomicLong> counts = new ConcurrentHashMap<>();
    private final List<Subscription> subscriptions = new CopyOnWriteArrayList<>();
    private final AtomicBoolean warned = new AtomicBoolean();
    private volatile boolean refused;
    private volatile boolean counting;

    void subscribe(NatsClient client) {
        var unused = client.attach(connector -> {
            Subscription subscription;
            try {
                subscription = new Subscriber(connector).subscribe(SUBJECT, revoked -> refused = true);
            } catch (TransportUnavailableException e) {
                throw e;
            } catch (MessagingException e) {
                refused = true;
                return () -> {};
            }
            subscriptions.add(subscription);
            return () -> {
                count();
                subscriptions.remove(subscription);
                subscription.unsubscribe();
            };
        });
    }

    /** False if this user may not read the advisories. */
    boolean areReported() {
        return !refused;
    }

    /** Says once what the lack of advisories costs. */
    void warnIfNotReported() {
        if (refused && !warned.getAndSet(true)) {
            LOG.log(
                    Level.WARNING,
                    "Each event waits for a look-up of its stream, which slows sends; to avoid that, let this NATS user"
                            + " subscribe to " + PREFIX + ">");
        }
    }

    /** How many of the stream's consumers were deleted since this was first asked. One may be counted twice. */
    long of(String stream) {
        catchUp();
        AtomicLong count = counts.get(stream);
        return (count != null ? count : counts.computeIfAbsent(stream, first -> new AtomicLong())).get();
    }

    /** A count above zero stays, since a look-up may have been measured against it. */
    void forgetAllBut(Set<String> streams) {
        counts.entrySet().removeIf(count -> count.getValue().get() == 0 && !streams.contains(count.getKey()));
    }

    /** Counts what has arrived. It takes no lock if nothing has. */
    void catchUp() {
        boolean arrived = false;
        for (Subscription subscription : subscriptions) {
            arrived |= subscription.getPendingMessageCount() > 0;
        }
        // In this order, since another thread may have taken an advisory and not yet counted it.
        if (arrived || counting) {
            count();
        }
    }

    private synchronized void count() {
        counting = true;
        boolean interrupted = Thread.interrupted();
        try {
            for (Subscription subscription : subscriptions) {
                while (subscription.getPendingMessageCount() > 0) {
                    Message advisory = subscription.nextMessage((Duration) null);
                    if (advisory == null) {
                        continue;
                    }
                    String subject = advisory.getSubject();
                    AtomicLong count = counts.get(subject.substring(PREFIX.length(), subject.lastIndexOf('.')));
                    if (count != null) {
                        count.incrementAndGet();
                    }
                }
            }
        } catch (InterruptedException | IllegalStateException e) {
            // An advisory may have been missed, so none is relied on from here on.
            refused = true;
            interrupted |= e instanceof InterruptedException;
        } finally {
            counting = false;
            ServerCalls.restore(interrupted);
        }
    }
}
