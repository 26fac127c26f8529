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
final class PrefetchController {
    /** How long a replacement waits for its predecessor's messages to settle, before it starts with less credit. */
    static final Duration REPLACEMENT_DELAY = Duration.ofMillis(100);

    /** Short, since another replica may have taken what was waiting. */
    private static final Duration PULL_TIMEOUT = Duration.ofSeconds(1);

    private final QueueSpec queue;
    private final ChannelConsumer consumer;
    private final AckLedger ledger;
    private final CreditFiller filler;
    private final Consumer<RabbitDelivery> sink;
    private final ReentrantLock lock = new ReentrantLock();
    private final List<ChannelConsumer.Subscription> active = new ArrayList<>();
    /** The unsettled counts of ended consumers, which still count against both bounds. */
    private final List<AtomicInteger> endedCounts = new ArrayList<>();

    private int window;
    private boolean windowChanged;
    private long replaceAfter = System.nanoTime();
    private volatile long typicalBytes;
    private volatile boolean belowTarget;

    PrefetchController(
            QueueSpec queue,
            ChannelConsumer consumer,
            AckLedger ledger,
            CreditFiller filler,
            Consumer<RabbitDelivery> sink) {
        this.queue = queue;
        this.consumer = consumer;
        this.ledger = ledger;
        this.filler = filler;
        this.sink = sink;
        this.window = queue.prefetch();
    }

    /** Takes effect at once if the broker is pushing, and otherwise at the next {@link #adjust}. */
    void limit(int newWindow) throws IOException {
        lock.lock();
        try {
            windowChanged |= newWindow != window;
            window = Math.max(1, newWindow);
            if (!active.isEmpty()) {
                adjust();
            }
        } finally {
            lock.unlock();
        }
    }

    /** Starts or resizes the push if that is due. */
    void adjust() throws IOException {
        lock.lock();
        try {
            int wanted = wanted();
            // Set before the room is measured, so that a settlement in between is not missed.
            belowTarget = true;
            int target = Math.min(wanted, room());
            int credit = credit();
            boolean due = windowChanged || 4L * target >= 5L * credit || 2L * target <= credit;
            windowChanged = false;
            if (due && target != credit) {
                resize(wanted, target);
            }
            belowTarget = !endedCounts.isEmpty() && credit() < wanted;
        } finally {
            lock.unlock();
        }
    }

    /** Whether a settlement may let the push grow, so that {@link #adjust} should follow it. */
    boolean isBelowTarget() {
        return belowTarget;
    }

    /** Stops the push. All that it delivered has reached the sink on return. */
    void stop() throws IOException {
        lock.lock();
        try {
            if (!active.isEmpty()) {
                ledger.withoutSettling(this::endAll);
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
            ChannelConsumer.Head head = consumer.first(newCount());
            if (head == null) {
                return false;
            }
            receive(head.delivery());
            int more = Math.min(head.behind(), Math.min(Math.min(max, room), fittingCount()) - 1);
            if (more > 0) {
                ChannelConsumer.Subscription burst = consumer.burst(more, PULL_TIMEOUT, newCount(), this::receive);
                filler.fill(List.of(burst));
                burst.cancel();
            }
            return true;
        } finally {
            lock.unlock();
        }
    }

    private void resize(int wanted, int target) throws IOException {
        if (queue.request()) {
            if (credit() > target) {
                ledger.withoutSettling(() -> endFull(target));
            }
        } else {
            if (!active.isEmpty()) {
                ledger.withoutSettling(this::endAll);
                replaceAfter = System.nanoTime() + REPLACEMENT_DELAY.toNanos();
            }
            if (room() < wanted && replaceAfter - System.nanoTime() > 0) {
                return;
            }
        }
        int missing = Math.min(wanted, room()) - credit();
        if (missing > 0) {
            active.add(consumer.subscribe(missing, this::receive));
        }
    }

    private void endAll() throws IOException {
        filler.fill(active);
        while (!active.isEmpty()) {
            active.get(0).awaitIdle();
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
        ChannelConsumer.Subscription ended = active.remove(index);
        endedCounts.add(ended.held());
        ended.cancel();
    }

    private AtomicInteger newCount() {
        AtomicInteger held = new AtomicInteger();
        endedCounts.add(held);
        return held;
    }

    /** Follows larger bodies at once and smaller ones slowly. A cancel comes too late for what is already on its way. */
    private void receive(RabbitDelivery delivery) {
        long typical = typicalBytes;
        long next = Math.max(delivery.body().length, typical - typical / 16);
        if (next != typical && !delivery.isFiller()) {
            typicalBytes = next;
        }
        sink.accept(delivery);
    }

    private int wanted() {
        return Math.min(Math.min(window, queue.prefetch()), fittingCount());
    }

    private int fittingCount() {
        return (int) Math.max(
                1, Math.min(ChannelConsumer.MAX_CREDIT, queue.limits().maxBuffered() / Math.max(1, typicalBytes)));
    }

    private int room() {
        endedCounts.removeIf(held -> held.get() == 0);
        int room = Math.min(queue.prefetch(), fittingCount());
        for (AtomicInteger held : endedCounts) {
            room -= held.get();
        }
        return room;
    }

    private int credit() {
        int credit = 0;
        for (ChannelConsumer.Subscription subscription : active) {
            credit += subscription.credit();
        }
        return credit;
    }
}
