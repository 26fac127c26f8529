package dev.waybill.rabbitmq;

import static java.util.Objects.requireNonNull;

import dev.waybill.spi.QueueSpec;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Sizes the prefetch of an owner or a listener without ever mixing the order of its messages.
 *
 * <p>A quorum queue returns a message that was on its way to a cancelled consumer, behind later ones. So a consumer is
 * replaced only while it is full and nothing is being settled, when none can be on its way.
 *
 * <p>From 4.3 the messages of a lost node's consumers return by a timer for each, in no certain order. So there it keeps one
 * consumer, which it cancels and starts again under the same tag. The broker then takes it as the old one, with more credit.
 */
final class OrderedCredit implements Credit {
    /** A closing channel's consumers return their messages in order only while there are at most 32. */
    private static final int MOST_ENDED = 24;
    /** From 4.3 a timeout would return single messages, and a key may wait in place for long. */
    private static final Map<String, Object> NO_TIMEOUT =
            Map.of("x-consumer-timeout", Duration.ofDays(40).toMillis());

    private static final Duration ARRIVAL_TIMEOUT = Duration.ofSeconds(5);

    private final QueueSpec queue;
    private final ChannelConsumer consumer;
    private final AckLedger ledger;
    private final Consumer<RabbitDelivery> sink;
    private final Map<String, Object> arguments;
    private final boolean keepsOneConsumer;
    private final List<AtomicInteger> endedCounts = new ArrayList<>();
    private final Semaphore arrivals = new Semaphore(0);
    private ChannelConsumer.@Nullable Subscription active;
    private int window = 1;
    private volatile boolean lastWasReturned;

    private OrderedCredit(
            QueueSpec queue,
            BrokerVersion version,
            ChannelConsumer consumer,
            AckLedger ledger,
            Consumer<RabbitDelivery> sink) {
        this.queue = queue;
        this.consumer = consumer;
        this.ledger = ledger;
        this.sink = sink;
        keepsOneConsumer = version.isAtLeast(4, 3);
        arguments = keepsOneConsumer ? NO_TIMEOUT : Map.of();
    }

    static RabbitSource.CreditFactory factory(QueueSpec queue, BrokerVersion version) {
        return (consumer, ledger, sink) -> new OrderedCredit(queue, version, consumer, ledger, sink);
    }

    /** Fetches all that earlier owners have returned, which the broker gives out before anything new. */
    void fetchReturned() throws IOException {
        consumer.awaitLeader();
        int ready = consumer.ready();
        int total = 0;
        boolean more = true;
        while (more) {
            // What it fetches beyond them, the next owner has to fetch too, so the steps grow slowly once they are
            // large.
            int step = keepsOneConsumer
                    ? (total < queue.prefetch() ? total / 2 : total / 16)
                    : Math.max(Math.min(total, queue.prefetch()), total / 8);
            step = Math.min(Math.max(1, step), ChannelConsumer.MAX_CREDIT);
            replace(keepsOneConsumer ? total + step : step);
            int left = consumer.readyBesideConsumer();
            int expected = left > 0 ? step : Math.min(ready, step);
            ready = left;
            if (!awaitArrivals(expected) && consumer.ready() > 0) {
                throw new IOException("its messages did not arrive");
            }
            total += expected;
            more = expected > 0 && requireNonNull(active).isFull() && lastWasReturned;
        }
    }

    @Override
    public void limit(int newWindow) {
        window = newWindow;
    }

    @Override
    public void adjust() throws IOException {
        ChannelConsumer.Subscription present = requireNonNull(active);
        if (!present.isFull()) {
            return;
        }
        endedCounts.removeIf(held -> held.get() == 0);
        int inHand = endedCounts.stream().mapToInt(AtomicInteger::get).sum() + present.credit();
        int target = (int) Math.min(2L * window, Math.min(queue.prefetch(), ChannelConsumer.MAX_CREDIT));
        boolean due = (inHand < window && present.credit() < target)
                || (!keepsOneConsumer && 8L * window <= present.credit());
        if (due && endedCounts.size() < MOST_ENDED) {
            ledger.withoutSettling(() -> {
                if (present.isFull()) {
                    replace(target);
                }
            });
        }
    }

    @Override
    public boolean isBelowTarget() {
        return false;
    }

    /** The consumer ends with its channel. Until then, what exceeds {@code max-buffered} waits on disk. */
    @Override
    public void stop() {}

    /** The consumer is there already, so this waits for what the broker still has or has just sent. */
    @Override
    public boolean pull(int max) throws IOException {
        arrivals.drainPermits();
        adjust();
        if (consumer.ready() == 0) {
            var unused = awaitArrival(PrefetchController.REPLACEMENT_DELAY);
        } else if (!awaitArrivals(1)) {
            throw new IOException("its next message did not arrive");
        }
        return true;
    }

    private void replace(int credit) throws IOException {
        arrivals.drainPermits();
        ChannelConsumer.Subscription present = active;
        if (present != null && keepsOneConsumer && credit <= ChannelConsumer.MAX_CREDIT) {
            present.widen(credit, arguments);
            return;
        }
        active = consumer.subscribe(Math.min(credit, ChannelConsumer.MAX_CREDIT), arguments, this::receive);
        // Cancelled last, so that a lost node's only consumer is always an active one.
        if (present != null) {
            endedCounts.add(present.held());
            present.cancel();
        }
    }

    private void receive(RabbitDelivery delivery) {
        lastWasReturned = delivery.returns() > 0;
        sink.accept(delivery);
        if (arrivals.availablePermits() < ChannelConsumer.MAX_CREDIT) {
            arrivals.release();
        }
    }

    private boolean awaitArrivals(int count) {
        boolean arriving = true;
        for (int i = 0; arriving && i < count; i++) {
            arriving = awaitArrival(ARRIVAL_TIMEOUT);
        }
        return arriving;
    }

    private boolean awaitArrival(Duration limit) {
        try {
            return arrivals.tryAcquire(limit.toNanos(), TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
            throw AmqpErrors.interrupted("reading RabbitMQ queue '" + queue.name() + "'", e);
        }
    }
}
