package dev.waybill.internal.consume;

import static java.util.Objects.requireNonNull;

import dev.waybill.Settlement;
import dev.waybill.TransportUnavailableException;
import dev.waybill.internal.threads.Batcher;
import dev.waybill.internal.threads.NodeList;
import dev.waybill.internal.threads.Signal;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.ExclusiveSource;
import dev.waybill.spi.Failures;
import dev.waybill.spi.Settled;
import dev.waybill.spi.Source;
import dev.waybill.spi.ThrottledLog;
import dev.waybill.spi.Transport;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One open source, and the messages held from it. Acknowledgements, copies and renewals each have their own batcher, so a
 * copy that waits for its confirm delays neither of the others. After any failure it is closed and replaced as a whole.
 */
final class UnsettledMessages implements Batcher.Listener {
    private static final Logger LOG = System.getLogger(UnsettledMessages.class.getName());

    private final ActiveQueue queue;
    private final Transport transport;
    private final Source source;
    private final Signal changed;
    private final SettlementCounts counts;
    private final Batcher<HeldMessage> acks;
    private final Batcher<HeldMessage> copies;
    private final Batcher<Long> renewals;
    private final Batcher<HeldMessage> announcements;
    private final ThrottledLog lostLeases = new ThrottledLog(LOG);
    private final NodeList<HeldMessage> held = new NodeList<>();
    private final CopyBacklog copyBacklog = new CopyBacklog();
    private long pushedBytes;
    private volatile int count;
    private volatile long ownedUntil;
    private volatile @Nullable Throwable failure;

    UnsettledMessages(
            ActiveQueue queue,
            Transport transport,
            Source source,
            AckCoalescer coalescer,
            Signal changed,
            SettlementCounts counts) {
        this.queue = queue;
        this.changed = changed;
        this.counts = counts;
        Executor internal = queue.threads().internal();
        acks = new Batcher<>(internal, this::apply, this, gathered -> coalescer.await(gathered, this::count));
        copies = new Batcher<>(internal, this::applyCopies, this);
        renewals = new Batcher<>(internal, ticks -> renew(), this);
        announcements = new Batcher<>(queue.threads().application(), this::announce, this);
        this.transport = transport;
        this.source = source;
    }

    Source source() {
        return source;
    }

    int count() {
        return count;
    }

    /** How many of them only wait for a broker that has stopped taking copies. */
    int heldUp() {
        return copyBacklog.heldUp();
    }

    void watchCopies() {
        if (copyBacklog.tick()) {
            changed.wake();
        }
    }

    boolean isConnected() {
        return queue.connection().isConnectedBy(transport);
    }

    /** Why the source is unusable, if it is. */
    @Nullable
    Throwable failure() {
        if (failure == null && !isConnected()) {
            failure = queue.connection().unavailable();
        }
        return failure;
    }

    /** Extends an exclusive source's hold on its queue. A tenth is left for clocks that run at different speeds. */
    void keepAlive() {
        if (source instanceof ExclusiveSource exclusive) {
            long asked = queue.time().nanoTime();
            ownedUntil = asked + exclusive.keepAlive().toNanos() / 10 * 9;
        }
    }

    /** Whether it is certain that no other replica has the queue. */
    boolean isOwned() {
        return failure() == null
                && (!(source instanceof ExclusiveSource) || queue.time().nanoTime() - ownedUntil < 0);
    }

    boolean isFlushed() {
        return acks.isIdle() && copies.isIdle() && renewals.isIdle() && announcements.isIdle();
    }

    List<HeldMessage> hold(List<Delivery> deliveries) {
        long now = queue.time().nanoTime();
        List<HeldMessage> messages = new ArrayList<>(deliveries.size());
        synchronized (this) {
            for (Delivery delivery : deliveries) {
                messages.add(hold(delivery, now));
            }
            count = held.size();
        }
        return messages;
    }

    /** Holds a pushed request, or returns null if those held already fill {@code max-buffered}. */
    @Nullable
    HeldMessage tryHold(Delivery request) {
        long now = queue.time().nanoTime();
        long weight = request.weight();
        synchronized (this) {
            if (pushedBytes >= queue.plan().spec().limits().maxBuffered()) {
                return null;
            }
            HeldMessage message = hold(request, now);
            message.pushedBytes = weight;
            pushedBytes += weight;
            count = held.size();
            return message;
        }
    }

    /** Applies the message's outcome. With none, it stays unsettled and its lease runs out. */
    void settle(HeldMessage message) {
        Settlement settlement = message.settlement();
        if (settlement == null || message.leaseLost || !source.takesAcks()) {
            forget(List.of(message));
        } else if (settlement instanceof Settlement.Ack) {
            acks.add(message);
        } else {
            copyBacklog.add();
            copies.add(message);
            if (copyBacklog.heldUp() > 0) {
                changed.wake();
            }
        }
    }

    /** Tries even after a failure, since otherwise the messages would wait out their lease and use an attempt. */
    void release(List<HeldMessage> unstarted) {
        List<Delivery> own = unstarted.stream()
                .filter(message -> !message.leaseLost)
                .map(HeldMessage::delivery)
                .toList();
        forget(unstarted);
        try {
            if (!own.isEmpty() && isConnected()) {
                source.release(own);
            }
        } catch (RuntimeException e) {
            failed(e);
        }
    }

    void renewSoon(long now) {
        if (source instanceof ExclusiveSource || (count > 0 && renewsLeases())) {
            renewals.add(now);
        }
    }

    @Override
    public void idle() {
        changed.wake();
    }

    /** Marks the source as unusable, and wakes its reader. */
    @Override
    public void failed(Throwable cause) {
        if (failure == null) {
            failure = cause;
        }
        changed.wake();
        source.wake();
    }

    /** Only a lack of memory or stack is thrown, since another try may then succeed. */
    void close() {
        if (failure == null) {
            failure = new IllegalStateException("The source is closed");
        }
        try {
            source.close();
        } catch (RuntimeException | LinkageError e) {
            LOG.log(
                    Level.WARNING,
                    "The source of " + queue.plan().name() + " did not close cleanly: " + Failures.summary(e));
        }
    }

    private HeldMessage hold(Delivery delivery, long now) {
        HeldMessage message = new HeldMessage(delivery, now, this);
        message.node = held.add(message);
        return message;
    }

    private void applyCopies(List<HeldMessage> batch) {
        try {
            apply(batch);
        } finally {
            copyBacklog.remove(batch.size());
        }
    }

    private void apply(List<HeldMessage> batch) {
        if (failure != null) {
            return;
        }
        List<Settled> settled = new ArrayList<>(batch.size());
        for (HeldMessage message : batch) {
            settled.add(message.outcome());
        }
        markLost(batch, source.settle(settled), message -> true);
        int applied = 0;
        for (HeldMessage message : batch) {
            if (!message.leaseLost) {
                applied++;
                Runnable after = message.afterSettlement;
                if (after != null) {
                    after.run();
                }
                if (message.settlement() instanceof Settlement.Retry) {
                    counts.retried.incrementAndGet();
                } else if (message.settlement() instanceof Settlement.Dead) {
                    counts.deadLettered.incrementAndGet();
                    announcements.add(message);
                }
            }
        }
        counts.delivered.addAndGet(applied);
        // A dead letter counts as held until its observers have run, so that slow ones cannot fill the heap.
        forget(
                batch.get(0).settlement() instanceof Settlement.Ack
                        ? batch
                        : batch.stream()
                                .filter(message ->
                                        message.leaseLost || message.settlement() instanceof Settlement.Retry)
                                .toList());
    }

    private void announce(List<HeldMessage> dead) {
        try {
            CallbackThreads.run(() -> dead.forEach(message ->
                    queue.dispatcher().stored(message, (Settlement.Dead) requireNonNull(message.settlement()))));
        } finally {
            forget(dead);
        }
    }

    /** A broadcast is acknowledged as it is read. */
    private boolean renewsLeases() {
        return source.takesAcks() && !queue.plan().isBroadcast();
    }

    private void renew() {
        if (failure == null) {
            keepAlive();
        }
        if (!renewsLeases()) {
            return;
        }
        long now = queue.time().nanoTime();
        long age = queue.plan().spec().lease().toNanos() / 4;
        List<HeldMessage> due = new ArrayList<>();
        synchronized (this) {
            held.forEach(message -> {
                if (now - message.leasedAt >= age && !message.leaseLost) {
                    message.leasedAt = now;
                    due.add(message);
                }
            });
        }
        if (!due.isEmpty() && failure == null) {
            // A message that was settled meanwhile also looks lost, so the answer counts only for unsettled ones.
            markLost(
                    due,
                    source.renew(due.stream().map(HeldMessage::delivery).toList()),
                    message -> message.settlement() == null);
        }
    }

    private void markLost(List<HeldMessage> asked, List<Delivery> answer, Predicate<HeldMessage> believed) {
        if (answer.isEmpty()) {
            return;
        }
        Set<Delivery> named = Collections.newSetFromMap(new IdentityHashMap<>());
        named.addAll(answer);
        List<HeldMessage> lost = asked.stream()
                .filter(message -> named.contains(message.delivery()))
                .filter(believed)
                .toList();
        if (lost.isEmpty()) {
            return;
        }
        lost.forEach(message -> message.leaseLost = true);
        if (queue.plan().retriesInPlace()) {
            // They would come back behind their followers.
            failed(new TransportUnavailableException(lost.size() + " events are no longer this replica's"));
            return;
        }
        lostLeases.warn(() -> lost.size() + " messages of " + queue.plan().name()
                + " outlived their lease and will be delivered again; if this recurs, raise the lease");
    }

    void forget(List<HeldMessage> done) {
        synchronized (this) {
            for (HeldMessage message : done) {
                held.remove(requireNonNull(message.node));
                pushedBytes -= message.pushedBytes;
            }
            count = held.size();
        }
        changed.wake();
    }
}
