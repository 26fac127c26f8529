package dev.waybill.rabbitmq;

import com.rabbitmq.client.Channel;
import dev.waybill.MessagingException;
import dev.waybill.TransportUnavailableException;
import dev.waybill.spi.QueueSpec;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/**
 * One pass over the letters that a dead queue holds at the start, in bursts of bounded size. AMQP cannot browse, so the
 * pass takes each letter unacknowledged; closing the channel puts back, in order, all that it did not remove.
 */
final class Sweep implements AutoCloseable {
    private static final int FIRST_BURST = 8;
    private static final int MAX_BURST = 5000;
    private static final Duration PATIENCE = Duration.ofSeconds(5);
    private static final Duration POLL = Duration.ofMillis(5);

    private final Link link;
    private final QueueSpec queue;
    private final Channel channel;
    private final Tap tap;
    private final AckLedger ledger;
    private final Arrivals arrivals;
    private final List<AtomicInteger> held = new ArrayList<>();
    private long left;
    private int burst = FIRST_BURST;
    private long largest = 1;

    Sweep(Link link, QueueSpec queue) throws IOException {
        this.link = link;
        this.queue = queue;
        this.channel = link.channel();
        // A loss also fails the next command, which is soon enough here.
        this.tap = new Tap(channel, Names.dead(queue), queue, loss -> {});
        this.ledger = new AckLedger(channel, link::batch);
        this.arrivals = new Arrivals(queue);
        this.left = tap.ready();
        Tap.Head head = left == 0 ? tap.first(newCount()) : null;
        if (head != null) {
            arrivals.add(head.delivery());
            left = head.behind() + 1L;
        }
    }

    /** How many letters the pass has yet to give. */
    long left() {
        return left;
    }

    AckLedger ledger() {
        return ledger;
    }

    /** The next letters, or none at the end. */
    List<RabbitDelivery> next() throws IOException {
        checkNotInterrupted();
        if (left == 0) {
            return List.of();
        }
        List<RabbitDelivery> letters = arrived();
        if (letters.isEmpty()) {
            tap.burst((int) Math.min(left, burst), PATIENCE, newCount(), arrivals::add);
            checkNotInterrupted();
            letters = arrived();
        }
        if (letters.isEmpty() && queue.limits().deadLetterRetention() == null) {
            throw new TransportUnavailableException("RabbitMQ counted " + left + " more dead letters in '"
                    + Names.dead(queue) + "' than it delivered. Try again");
        }
        ledger.enter(letters);
        left = letters.isEmpty() ? 0 : left - letters.size();
        for (RabbitDelivery letter : letters) {
            largest = Math.max(largest, letter.body().length);
        }
        burst = (int) Math.max(
                1, Math.min(Math.min(MAX_BURST, 8L * burst), queue.limits().maxBuffered() / largest));
        return letters;
    }

    /** Letters return a moment after the channel closes. Waiting for them lets the next call see them all. */
    @Override
    public void close() throws IOException {
        boolean interrupted = Thread.interrupted();
        try {
            ledger.linger();
            int taken = held.stream().mapToInt(AtomicInteger::get).sum();
            if (taken == 0) {
                return;
            }
            long expected = (long) taken + tap.ready();
            Link.close(channel);
            long deadline = System.nanoTime() + PATIENCE.toNanos();
            link.onSpareChannel(spare -> {
                while (spare.messageCount(Names.dead(queue)) < expected && deadline - System.nanoTime() > 0) {
                    LockSupport.parkNanos(POLL.toNanos());
                }
                return spare;
            });
        } finally {
            Link.close(channel);
            arrivals.close();
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private void checkNotInterrupted() {
        if (Thread.currentThread().isInterrupted()) {
            throw new MessagingException("Interrupted while reading the dead letters in '" + Names.dead(queue) + "'");
        }
    }

    private List<RabbitDelivery> arrived() {
        return arrivals.take(MAX_BURST, Duration.ZERO).stream()
                .map(RabbitDelivery.class::cast)
                .toList();
    }

    private AtomicInteger newCount() {
        AtomicInteger count = new AtomicInteger();
        held.add(count);
        return count;
    }
}
