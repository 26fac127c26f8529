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
 * Sizes the consumers' prefetch to the core's window, within the queue's limits on messages and bytes.
 *
 * <p>AMQP cannot change a consumer's prefetch. An event queue's consumer is therefore replaced, since two at once would
 * mix the order. A request queue gets additional consumers instead, and only full ones are cancelled: see {@link
 * CreditFiller}.
 */
final class PrefetchController implements Credit {
    /** How long a new consumer waits for the old one's messages to settle, before it starts with a smaller prefetch. */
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
    /** How many unsettled messages each cancelled consumer has. They still count against the limits. */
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

    /** Takes effect at once if a consumer is active, and otherwise at the next {@link #adjust}. */
    @Override
    public void limit(int newWindow) throws IOException {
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

    /** Starts a consumer if there is none, and resizes the prefetch if it is far from its target. */
    @Override
    public void adjust() throws IOException {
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

    /** Whether unsettled messages keep the prefetch too low, so that {@link #adjust} should follow a settlement. */
    @Override
    public boolean isBelowTarget() {
        return belowTarget;
    }

    /** Cancels the consumers. On return, all their deliveries have reached the sink. */
    @Override
    public void stop() throws IOException {
        lock.lock();
        try {
            if (!active.isEmpty()) {
                ledger.withoutSettling(this::endAll);
            }
        } finally {
            lock.unlock();
        }
    }

    /** Fetches up to {@code max} waiting messages into the sink, leaving no consumer. Returns whether there was any. */
    @Override
    public boolean pull(int max) throws IOException {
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

    /** The size estimate rises at once and falls slowly, because a prefetch that is too high cannot be taken back. */
    private void receive(RabbitDelivery delivery) {
        long typical = typicalBytes;
        long next = Math.max(delivery.body().length, typical - typical / 16);
        if (next != typical && !delivery.isFiller()) {
            typicalBytes = next;
        }
        sink.accept(delivery);
    }

    private int wanted() {
        return Math.min(window, fittingCount());
    }

    private int fittingCount() {
        return (int) Math.max(
                1, Math.min(ChannelConsumer.MAX_CREDIT, queue.limits().maxBuffered() / Math.max(1, typicalBytes)));
    }

    private int room() {
        endedCounts.removeIf(held -> held.get() == 0);
        // The window is larger than the prefetch only by the messages whose copies are held up.
        int room = Math.min(Math.max(window, queue.prefetch()), fittingCount());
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
