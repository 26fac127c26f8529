package dev.waybill.rabbitmq;

import com.rabbitmq.client.Channel;
import dev.waybill.spi.Delivery;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Tracks the unsettled delivery tags of one channel. The oldest consecutive ones are acknowledged in one frame and the
 * rest singly, so no ack covers a running message or waits for one. No tag is settled twice, since the broker would
 * close the channel.
 */
final class AckLedger {
    /** With 32 commands that a quorum queue has not applied, a channel holds further settlements back. This is half. */
    private static final int LONG_SERIES = 16;

    private static final long APPLY_NANOS = Duration.ofMillis(200).toNanos();

    private final Channel channel;
    private final Batcher batcher;
    /** Held while writing too: a single ack that was overtaken by a multiple one would be a double ack. */
    private final ReentrantLock lock = new ReentrantLock();

    private long[] open = new long[64];
    private int size;
    private @Nullable List<RabbitDelivery> deferred;
    private int recentFrames;
    private volatile long appliedAt = System.nanoTime();
    private long lastFrameAt = System.nanoTime();

    AckLedger(Channel channel, Batcher batcher) {
        this.channel = channel;
        this.batcher = batcher;
    }

    /** Must be called for every delivery of the channel, in order, before that one or a later one is settled. */
    void track(List<? extends Delivery> deliveries) {
        lock.lock();
        try {
            if (size + deliveries.size() > open.length) {
                open = Arrays.copyOf(open, 2 * (size + deliveries.size()));
            }
            for (Delivery delivery : deliveries) {
                open[size++] = ((RabbitDelivery) delivery).tag();
            }
        } finally {
            lock.unlock();
        }
    }

    void ack(List<RabbitDelivery> deliveries) throws IOException {
        lock.lock();
        try {
            if (deferred != null) {
                deferred.addAll(deliveries);
            } else {
                settle(deliveries, this::writeAcks);
            }
        } finally {
            lock.unlock();
        }
    }

    /**
     * Keeps acknowledgements until {@link #flushDeferred}, which can then send them as one frame. A channel holds back
     * a long series of frames while its queue is slow, and forgets them if it closes.
     */
    void deferAcks() {
        lock.lock();
        try {
            if (deferred == null) {
                deferred = new ArrayList<>();
            }
        } finally {
            lock.unlock();
        }
    }

    void flushDeferred() throws IOException {
        lock.lock();
        try {
            List<RabbitDelivery> due = deferred;
            deferred = null;
            if (due != null) {
                settle(due, this::writeAcks);
            }
        } finally {
            lock.unlock();
        }
    }

    /** One by one, because 3.x requeues a large multiple nack in any order. */
    void reject(List<RabbitDelivery> deliveries, boolean requeue) throws IOException {
        settle(deliveries, (tags, run) -> {
            for (long tag : tags) {
                channel.basicNack(tag, false, requeue);
            }
            noteFrames(tags.length);
        });
    }

    /** Runs the action while nothing is settled, and so while the broker gains no credit. */
    void withoutSettling(AmqpSocket.Writes action) throws IOException {
        lock.lock();
        try {
            action.run();
        } finally {
            lock.unlock();
        }
    }

    /**
     * Gives a long series of settlements time to reach the queue. A closing channel forgets those that it is holding
     * back, and AMQP cannot ask whether an ack has been applied.
     */
    void awaitSettlementsApplied() {
        for (long left = appliedAt - System.nanoTime();
                left > 0 && channel.isOpen() && !Thread.currentThread().isInterrupted();
                left = appliedAt - System.nanoTime()) {
            LockSupport.parkNanos(left);
        }
    }

    private void settle(List<RabbitDelivery> deliveries, Writer writer) throws IOException {
        if (deliveries.isEmpty()) {
            return;
        }
        lock.lock();
        try {
            // All within the batch, where an Error ends the connection: a tag that is removed but not written would
            // be covered by the next multiple ack.
            batcher.batch(() -> removeAndWrite(deliveries, writer));
        } finally {
            lock.unlock();
        }
    }

    private void removeAndWrite(List<RabbitDelivery> deliveries, Writer writer) throws IOException {
        // Once sorted, the positions that equal their own index are the oldest consecutive tags.
        int[] positions = new int[deliveries.size()];
        int count = 0;
        for (RabbitDelivery delivery : deliveries) {
            if (delivery.markSettled()) {
                positions[count++] = Arrays.binarySearch(open, 0, size, delivery.tag());
            }
        }
        Arrays.sort(positions, 0, count);
        long[] tags = new long[count];
        int run = 0;
        for (int i = 0; i < count; i++) {
            int at = positions[i];
            tags[i] = open[at];
            run += at == i ? 1 : 0;
            int end = i + 1 < count ? positions[i + 1] : size;
            System.arraycopy(open, at + 1, open, at - i, end - at - 1);
        }
        size -= count;
        writer.write(tags, run);
    }

    private void writeAcks(long[] tags, int leadingRun) throws IOException {
        if (leadingRun > 0) {
            channel.basicAck(tags[leadingRun - 1], leadingRun > 1);
        }
        for (int i = leadingRun; i < tags.length; i++) {
            channel.basicAck(tags[i], false);
        }
        noteFrames(tags.length - Math.max(0, leadingRun - 1));
    }

    private void noteFrames(int frames) {
        long now = System.nanoTime();
        recentFrames = Math.min(LONG_SERIES, now - lastFrameAt > APPLY_NANOS ? frames : recentFrames + frames);
        lastFrameAt = now;
        if (recentFrames == LONG_SERIES) {
            appliedAt = now + APPLY_NANOS;
        }
    }

    interface Batcher {
        void batch(AmqpSocket.Writes writes) throws IOException;
    }

    private interface Writer {
        void write(long[] tags, int leadingRun) throws IOException;
    }
}
