package dev.waybill.rabbitmq;

import dev.waybill.MessagingException;
import dev.waybill.TransportUnavailableException;
import dev.waybill.spi.DeadLetterScans;
import dev.waybill.spi.QueueSpec;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * One scan of the letters that a dead queue holds at its start, in batches of bounded size. AMQP cannot browse, so the
 * scan takes each letter without acknowledging it. Closing the scan puts them back in order.
 */
final class DeadLetterScan implements AutoCloseable {
    private static final int FIRST_BURST = 8;
    private static final int MAX_BURST = 5000;
    private static final int RECOUNTS = 20;
    private static final Duration TIMEOUT = Duration.ofSeconds(5);
    private static final int MOST_CHANNELS = 50;

    private final AmqpConnection connection;
    private final QueueSpec queue;
    private final DeliveryBuffer buffer;
    private final List<ScanChannel> channels = new ArrayList<>();
    private final long channelShare;
    private ScanChannel current;
    private boolean begun;
    private long left;
    private int burst = FIRST_BURST;
    private long largest = 1;

    DeadLetterScan(AmqpConnection connection, QueueSpec queue) throws IOException {
        this.connection = connection;
        this.queue = queue;
        this.current = new ScanChannel(connection, queue);
        channels.add(current);
        this.buffer = new DeliveryBuffer(queue);
        this.left = count();
        this.channelShare = Math.max(MAX_BURST, left / MOST_CHANNELS);
    }

    /** How many letters the scan has not yet returned. */
    long left() {
        return left;
    }

    /** That of the latest batch. */
    AckLedger ledger() {
        return current.ledger;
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
            // The broker searches a channel's unacknowledged messages for each single ack.
            if (current.held() >= channelShare) {
                current = new ScanChannel(connection, queue);
                channels.add(current);
            }
            ChannelConsumer.Subscription taken =
                    current.consumer.burst((int) Math.min(left, burst), TIMEOUT, current.newCount(), buffer::add);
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
        current.ledger.track(letters);
        begun = true;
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
        ChannelConsumer consumer = current.consumer;
        int ready = consumer.ready();
        // A letter that is taken singly returns ahead of the others, so in mid-scan that is the last resort.
        for (int tries = 0; ready == 0 && begun && tries < RECOUNTS; tries++) {
            ready = consumer.ready();
        }
        ChannelConsumer.Head head = ready == 0 ? consumer.first(current.newCount()) : null;
        if (head == null) {
            return ready;
        }
        buffer.add(head.delivery());
        return head.behind() + 1L;
    }

    @Override
    public void close() throws IOException {
        boolean interrupted = Thread.interrupted();
        try {
            for (ScanChannel channel : channels) {
                channel.returnLetters(TIMEOUT);
            }
        } finally {
            channels.forEach(ScanChannel::close);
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

    interface BatchAction {
        void apply(List<RabbitDelivery> letters) throws IOException;
    }
}
