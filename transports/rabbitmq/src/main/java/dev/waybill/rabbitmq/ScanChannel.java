package dev.waybill.rabbitmq;

import com.rabbitmq.client.Channel;
import dev.waybill.spi.QueueSpec;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/** One channel of a {@link DeadLetterScan}, and the letters that it holds. */
final class ScanChannel {
    private static final Duration POLL = Duration.ofMillis(5);

    final ChannelConsumer consumer;
    final AckLedger ledger;

    private final AmqpConnection connection;
    private final String queue;
    private final Channel channel;
    private final List<AtomicInteger> counts = new ArrayList<>();

    ScanChannel(AmqpConnection connection, QueueSpec origin) throws IOException {
        this.connection = connection;
        this.queue = Names.dead(origin);
        this.channel = connection.channel();
        // A loss also fails the next command, which is soon enough here.
        this.consumer =
                new ChannelConsumer(channel, queue, origin, ReturnCount.of(origin, connection.version()), loss -> {});
        this.ledger = new AckLedger(channel, connection::batch);
    }

    /** For the letters of one further get or consumer. */
    AtomicInteger newCount() {
        AtomicInteger count = new AtomicInteger();
        counts.add(count);
        return count;
    }

    int held() {
        return counts.stream().mapToInt(AtomicInteger::get).sum();
    }

    /** Letters return a moment later. Waiting for that keeps them ahead of the next channel's, and lets the next call see them. */
    void returnLetters(Duration timeout) throws IOException {
        ledger.awaitSettlementsApplied();
        if (held() == 0) {
            return;
        }
        long expected = (long) held() + consumer.ready();
        if (connection.version().isAtLeast(4, 3)) {
            // Unlike a closed channel, a nack does not count against a delivery-limit policy there.
            channel.basicNack(0, true, true);
        } else {
            close();
        }
        long deadline = System.nanoTime() + timeout.toNanos();
        connection.onTemporaryChannel(spare -> {
            while (spare.messageCount(queue) < expected && deadline - System.nanoTime() > 0) {
                LockSupport.parkNanos(POLL.toNanos());
            }
            return spare;
        });
    }

    void close() {
        AmqpConnection.close(channel);
    }
}
