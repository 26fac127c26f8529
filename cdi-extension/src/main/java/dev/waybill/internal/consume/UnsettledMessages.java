package dev.waybill.internal.consume;

import static java.util.Objects.requireNonNull;

import dev.waybill.Settlement;
import dev.waybill.internal.threads.Batcher;
import dev.waybill.internal.threads.NodeList;
import dev.waybill.internal.threads.Signal;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.Settled;
import dev.waybill.spi.Source;
import dev.waybill.spi.ThrottledLog;
import dev.waybill.spi.Transport;
import java.lang.System.Logger;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One source and the messages held from it. Acks, copies and renewals each travel in a lane of their own, so that a copy
 * that waits for its confirm delays neither of the others.
 */
final class UnsettledMessages {
    private static final Logger LOG = System.getLogger(UnsettledMessages.class.getName());

    private final ActiveQueue queue;
    private final Transport transport;
    private final Source source;
    private final Signal signal;
    private final SettlementCounts tally;
    private final Batcher<HeldMessage> acks;
    private final Batcher<HeldMessage> copies;
    private final Batcher<Long> renewals;
    private final Batcher<HeldMessage> announcements;
    private final OverflowReporter overflow;
    private final ThrottledLog lostLeases = new ThrottledLog(LOG);
    private final NodeList<HeldMessage> held = new NodeList<>();
    private volatile int count;
    private volatile @Nullable Throwable fault;

    UnsettledMessages(ActiveQueue queue, WindowSizer pace, Signal signal, SettlementCounts tally) {
        this.queue = queue;
        this.signal = signal;
        this.tally = tally;
        transport = queue.connection().transport();
        transport.declare(queue.plan().spec());
        source = transport.source(queue.plan().spec());
        Executor internal = queue.threads().internal();
        acks = new Batcher<>(
                internal, batch -> guarded(() -> apply(batch)), signal::wake, done -> pace.canSpare(done, count));
        copies = new Batcher<>(internal, batch -> guarded(() -> apply(batch)), signal::wake);
        renewals = new Batcher<>(internal, ticks -> guarded(this::renew), signal::wake);
        announcements = new Batcher<>(queue.threads().application(), this::announce, signal::wake);
        overflow = new OverflowReporter(queue, signal::wake);
        source.divertOverflow(overflow);
    }

    Source source() {
        return source;
    }

    int count() {
        return count;
    }

    /** Why the source is unusable, if it is. */
    @Nullable
    Throwable fault() {
        if (fault == null && !queue.connection().isConnectedBy(transport)) {
            fault = queue.connection().unavailable();
        }
        return fault;
    }

    boolean flushed() {
        return acks.idle() && copies.idle() && renewals.idle() && announcements.idle() && overflow.idle();
    }

    synchronized List<HeldMessage> hold(List<Delivery> deliveries, long now) {
        List<HeldMessage> taken = new ArrayList<>(deliveries.size());
        for (Delivery delivery : deliveries) {
            HeldMessage message = new HeldMessage(delivery, now, this);
            message.node = held.add(message);
            taken.add(message);
        }
        count = held.size();
        return taken;
    }

    /** Applies the message's outcome; with none, it stays unsettled and its lease runs out. */
    void settle(HeldMessage message) {
        Settlement settlement = message.settlement();
        if (settlement == null || message.leaseLost || !source.takesAcks()) {
            forget(List.of(message));
        } else {
            (settlement instanceof Settlement.Ack ? acks : copies).add(message);
        }
    }

    void release(List<HeldMessage> unstarted) {
        List<Delivery> own = unstarted.stream()
                .filter(message -> !message.leaseLost)
                .map(HeldMessage::delivery)
                .toList();
        forget(unstarted);
        if (!own.isEmpty()) {
            guarded(() -> source.release(own));
        }
    }

    void renewSoon(long now) {
        if (count > 0) {
            renewals.add(now);
        }
    }

    void fail(Throwable cause) {
        if (fault == null) {
            fault = cause;
        }
        source.wake();
        signal.wake();
    }

    void close() {
        fail(new IllegalStateException("The source is closed"));
        source.close();
    }

    private void apply(List<HeldMessage> batch) {
        List<Settled> settled = new ArrayList<>(batch.size());
        for (HeldMessage message : batch) {
            settled.add(
                    new Settled(message.delivery(), requireNonNull(message.settlement()), message.postponedSince()));
        }
        markLost(batch, source.settle(settled), message -> true);
        int applied = 0;
        for (HeldMessage message : batch) {
            if (!message.leaseLost) {
                applied++;
                if (message.settlement() instanceof Settlement.Retry) {
                    tally.retried.incrementAndGet();
                } else if (message.settlement() instanceof Settlement.Dead) {
                    tally.deadLettered.incrementAndGet();
                    announcements.add(message);
                }
            }
        }
        tally.delivered.addAndGet(applied);
        // A dead letter keeps its place until it is announced, so that a slow observer bounds memory.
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

    private void renew() {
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
        if (!due.isEmpty()) {
            // One that settled meanwhile looks lost too; for those, the settlement itself decides.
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
        lostLeases.warn(() -> lost.size() + " messages of " + queue.plan().name()
                + " outlived their lease and will be delivered again; if this recurs, raise the lease");
    }

    private void forget(List<HeldMessage> done) {
        synchronized (this) {
            for (HeldMessage message : done) {
                held.remove(requireNonNull(message.node));
            }
            count = held.size();
        }
        signal.wake();
    }

    private void guarded(Runnable call) {
        if (fault != null) {
            return;
        }
        try {
            call.run();
        } catch (RuntimeException | Error e) {
            fail(e);
        }
    }
}
