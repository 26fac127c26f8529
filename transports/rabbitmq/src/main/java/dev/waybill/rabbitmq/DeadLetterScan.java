package dev.waybill.rabbitmq;

import com.rabbitmq.client.Channel;
import dev.waybill.MessagingException;
import dev.waybill.TransportUnavailableException;
import dev.waybill.spi.DeadLetterScans;
import dev.waybill.spi.QueueSpec;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/**
 * One scan of the letters that a dead queue holds at its start, in batches of bounded size. AMQP cannot browse, so the
 * scan takes each letter without acknowledging it. Closing the scan puts them back in order.
 */
final class DeadLetterScan implements AutoCloseable {
    private static final int FIRST_BURST = 8;
    private static final int MAX_BURST = 5000;
    private static final int RECOUNTS = 20;
    private static final Duration TIMEOUT = Duration.ofSeconds(5);
    private static final Duration POLL = Duration.ofMillis(5);

    private final AmqpConnection connection;
    private final QueueSpec queue;
    private final Channel channel;
    private final ChannelConsumer consumer;
    private final AckLedger ledger;
    private final DeliveryBuffer buffer;
    private final List<AtomicInteger> held = new ArrayList<>();
    private long left;
    private int burst = FIRST_BURST;
    private long largest = 1;

    DeadLetterScan(AmqpConnection connection, QueueSpec queue) throws IOException {
        this.connection = connection;
        this.queue = queue;
        this.channel = connection.channel();
        // A loss also fails the next command, which is soon enough here.
        this.consumer = new ChannelConsumer(
                channel, Names.dead(queue), queue, ReturnCount.of(queue, connection.version()), loss -> {});
        this.ledger = new AckLedger(channel, connection::batch);
        this.buffer = new DeliveryBuffer(queue);
        this.left = count();
    }

    /** How many letters the scan has not yet returned. */
    long left() {
        return left;
    }

    AckLedger ledger() {
        return ledger;
    }

    /** Passes the remaining letters to the action in batches, and returns how many there were. */
    long forEachBatch(BatchAction action) throws IOException {
        try {
            return DeadLetterScans.inBatches(
                    () -> unchecked(this::next),
                    letters -> unchecked(() -> {
                        action.apply(letters);
                        return letters.size();
                    }));
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
    }

    /** The next letters, or none at the end. */
    private List<RabbitDelivery> next() throws IOException {
        if (left == 0) {
            return List.of();
        }
        List<RabbitDelivery> letters = arrived();
        if (letters.isEmpty()) {
            // Letters may have expired since the last count.
            left = Math.min(left, count());
            letters = arrived();
        }
        if (letters.isEmpty() && left > 0) {
            ChannelConsumer.Subscription taken =
                    consumer.burst((int) Math.min(left, burst), TIMEOUT, newCount(), buffer::add);
            boolean complete = taken.isFull();
            taken.cancel();
            checkNotInterrupted();
            if (!complete) {
                // The rest may be on their way still, so not even an empty queue would prove the end.
                throw new TransportUnavailableException("RabbitMQ counted more dead letters in '" + Names.dead(queue)
                        + "' than it delivered. Try again");
            }
            letters = arrived();
        }
        ledger.track(letters);
        left -= letters.size();
        for (RabbitDelivery letter : letters) {
            largest = Math.max(largest, letter.body().length);
        }
        burst = (int) Math.max(
                1, Math.min(Math.min(MAX_BURST, 8L * burst), queue.limits().maxBuffered() / largest));
        return letters;
    }

    /** How many letters wait. A count of 0 may come from a slow leader, so it is checked by taking the first. */
    private long count() throws IOException {
        int ready = consumer.ready();
        // A letter that is taken singly returns ahead of the others, so in mid-scan that is the last resort.
        for (int tries = 0; ready == 0 && !held.isEmpty() && tries < RECOUNTS; tries++) {
            ready = consumer.ready();
        }
        ChannelConsumer.Head head = ready == 0 ? consumer.first(newCount()) : null;
        if (head == null) {
            return ready;
        }
        buffer.add(head.delivery());
        return head.behind() + 1L;
    }

    /** Letters return a moment after the channel closes. Waiting for them lets the next call see them all. */
    @Override
    public void close() throws IOException {
        boolean interrupted = Thread.interrupted();
        try {
            ledger.awaitSettlementsApplied();
            int taken = held.stream().mapToInt(AtomicInteger::get).sum();
            if (taken == 0) {
                return;
            }
            long expected = (long) taken + consumer.ready();
            if (connection.version().isAtLeast(4, 3)) {
                // Unlike a closed channel, a nack does not count against a delivery-limit policy there.
                channel.basicNack(0, true, true);
            } else {
                AmqpConnection.close(channel);
            }
            long deadline = System.nanoTime() + TIMEOUT.toNanos();
            connection.onTemporaryChannel(spare -> {
                while (spare.messageCount(Names.dead(queue)) < expected && deadline - System.nanoTime() > 0) {
                    LockSupport.parkNanos(POLL.toNanos());
                }
                return spare;
            });
        } finally {
            AmqpConnection.close(channel);
            buffer.close();
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /** For use inside {@link #forEachBatch}, which throws the cause again. */
    static <T> T unchecked(DeadQueueLock.Work<T> work) {
        try {
            return work.run();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void checkNotInterrupted() {
        if (Thread.currentThread().isInterrupted()) {
            throw new MessagingException("Interrupted while reading the dead letters in '" + Names.dead(queue) + "'");
        }
    }

    private List<RabbitDelivery> arrived() {
        return buffer.take(MAX_BURST, Duration.ZERO).stream()
                .map(RabbitDelivery.class::cast)
                .toList();
    }

    private AtomicInteger newCount() {
        AtomicInteger count = new AtomicInteger();
        held.add(count);
        return count;
    }

    interface BatchAction {
        void apply(List<RabbitDelivery> letters) throws IOException;
    }
}
