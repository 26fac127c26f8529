package dev.waybill.rabbitmq;

import dev.waybill.spi.QueueSpec;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;

/**
 * Keeps the broker's push at the core's window, within the queue's bounds on messages and bytes.
 *
 * <p>A consumer's credit is fixed, so an event queue's is replaced; two at once would mix the order. A request queue
 * gains consumers instead, and loses only full ones, because a request that a cancel overtakes counts as redelivered
 * and is never run.
 */
final class Intake {
    /** How long a replacement waits for its predecessor's messages to settle, before it starts with less credit. */
    static final Duration PATIENCE = Duration.ofMillis(100);

    /** Short, since another replica may have taken what was waiting. */
    private static final Duration PULL_PATIENCE = Duration.ofSeconds(1);

    private final QueueSpec queue;
    private final Tap tap;
    private final AckLedger ledger;
    private final Consumer<RabbitDelivery> sink;
    private final ReentrantLock lock = new ReentrantLock();
    private final List<Tap.Subscription> active = new ArrayList<>();
    /** The unsettled counts of ended consumers, which still count against both bounds. */
    private final List<AtomicInteger> former = new ArrayList<>();

    private int window;
    private boolean windowChanged;
    private long patientUntil = System.nanoTime();
    private volatile long typicalBytes;
    private volatile boolean cramped;

    Intake(QueueSpec queue, Tap tap, AckLedger ledger, Consumer<RabbitDelivery> sink) {
        this.queue = queue;
        this.tap = tap;
        this.ledger = ledger;
        this.sink = sink;
        this.window = queue.prefetch();
    }

    /** Takes effect at once if the broker is pushing, and otherwise at the next {@link #flow}. */
    void limit(int newWindow) throws IOException {
        lock.lock();
        try {
            windowChanged |= newWindow != window;
            window = Math.max(1, newWindow);
            if (!active.isEmpty()) {
                flow();
            }
        } finally {
            lock.unlock();
        }
    }

    /** Starts or resizes the push if that is due. */
    void flow() throws IOException {
        lock.lock();
        try {
            int wanted = wanted();
            // Set before the room is measured, so that a settlement in between is not missed.
            cramped = true;
            int target = Math.min(wanted, room());
            int credit = credit();
            boolean due = windowChanged || 4L * target >= 5L * credit || 2L * target <= credit;
            windowChanged = false;
            if (due && target != credit) {
                resize(wanted, target);
            }
            cramped = !former.isEmpty() && credit() < wanted;
        } finally {
            lock.unlock();
        }
    }

    /** Whether a settlement may let the push grow, so that {@link #flow} should follow it. */
    boolean isCramped() {
        return cramped;
    }

    /** Stops the push. All that it delivered has reached the sink on return. */
    void stop() throws IOException {
        lock.lock();
        try {
            if (!active.isEmpty()) {
                ledger.whileHeld(this::endAll);
            }
        } finally {
            lock.unlock();
        }
    }

    /** Passes up to {@code max} waiting messages to the sink with the push stopped, and returns whether there was any. */
    boolean pull(int max) throws IOException {
        lock.lock();
        try {
            int room = room();
            Tap.Head head = tap.first(newCount());
            if (head == null) {
                return false;
            }
            receive(head.delivery());
            int more = Math.min(head.behind(), Math.min(Math.min(max, room), fitting()) - 1);
            if (more > 0) {
                tap.burst(more, PULL_PATIENCE, newCount(), this::receive);
            }
            return true;
        } finally {
            lock.unlock();
        }
    }

    private void resize(int wanted, int target) throws IOException {
        if (queue.request()) {
            if (credit() > target) {
                ledger.whileHeld(() -> endFull(target));
            }
        } else {
            if (!active.isEmpty()) {
                ledger.whileHeld(this::endAll);
                patientUntil = System.nanoTime() + PATIENCE.toNanos();
            }
            if (room() < wanted && patientUntil - System.nanoTime() > 0) {
                return;
            }
        }
        int missing = Math.min(wanted, room()) - credit();
        if (missing > 0) {
            active.add(tap.subscribe(missing, this::receive));
        }
    }

    private void endAll() throws IOException {
        while (!active.isEmpty()) {
            active.get(0).awaitLull();
            end(0);
        }
    }

    private void endFull(int target) throws IOException {
        for (int i = active.size() - 1; i >= 0 && credit() > target; i--) {
            if (active.get(i).isFull()) {
                end(i);
            }
        }
    }

    private void end(int index) throws IOException {
        Tap.Subscription ended = active.remove(index);
        former.add(ended.held());
        ended.cancel();
    }

    private AtomicInteger newCount() {
        AtomicInteger held = new AtomicInteger();
        former.add(held);
        return held;
    }

    /** Follows larger bodies at once and smaller ones slowly. A cancel comes too late for what is already on its way. */
    private void receive(RabbitDelivery delivery) {
        long typical = typicalBytes;
        long next = Math.max(delivery.body().length, typical - typical / 16);
        if (next != typical) {
            typicalBytes = next;
        }
        sink.accept(delivery);
    }

    private int wanted() {
        return Math.min(Math.min(window, queue.prefetch()), fitting());
    }

    private int fitting() {
        return (int) Math.max(1, Math.min(Tap.MAX_CREDIT, queue.limits().maxBuffered() / Math.max(1, typicalBytes)));
    }

    private int room() {
        former.removeIf(held -> held.get() == 0);
        int room = Math.min(queue.prefetch(), fitting());
        for (AtomicInteger held : former) {
            room -= held.get();
        }
        return room;
    }

    private int credit() {
        int credit = 0;
        for (Tap.Subscription subscription : active) {
            credit += subscription.credit();
        }
        return credit;
    }
}
