package dev.waybill.rabbitmq;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.DefaultConsumer;
import com.rabbitmq.client.Envelope;
import com.rabbitmq.client.GetResponse;
import dev.waybill.MessagingException;
import dev.waybill.TransportUnavailableException;
import dev.waybill.spi.QueueSpec;
import java.io.IOException;
import java.time.Duration;
import java.util.HexFormat;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Takes messages from one queue on one channel, by {@code basic.get} or {@code basic.consume}. */
final class ChannelConsumer {
    /** Prefetch is a 16-bit field. */
    static final int MAX_CREDIT = 0xFFFF;

    private static final long IDLE_TIMEOUT_NANOS = Duration.ofMillis(250).toNanos();
    private static final long POLL_NANOS = 100_000;
    private static final long SILENT_LEADER_NANOS = Duration.ofMillis(150).toNanos();
    private static final long ELECTION_NANOS = Duration.ofSeconds(30).toNanos();

    private final Channel channel;
    private final String queue;
    private final QueueSpec origin;
    private final ReturnCount returns;
    private final Consumer<MessagingException> onLoss;
    private long subscriptions;

    /** {@code onLoss} runs on the socket's reader when the channel closes or the broker cancels a consumer. */
    ChannelConsumer(
            Channel channel, String queue, QueueSpec origin, ReturnCount returns, Consumer<MessagingException> onLoss) {
        this.channel = channel;
        this.queue = queue;
        this.origin = origin;
        this.returns = returns;
        this.onLoss = onLoss;
        channel.addShutdownListener(
                cause -> onLoss.accept(AmqpErrors.unavailable("Lost RabbitMQ queue '" + queue + "'", cause)));
    }

    /** The number of waiting messages. A quorum queue also answers 0 when its leader is slow. */
    int ready() throws IOException {
        return channel.queueDeclarePassive(queue).getMessageCount();
    }

    /** The number of waiting messages while a consumer runs. An answer that lacks the consumer is not the leader's. */
    int readyBesideConsumer() throws IOException {
        long deadline = System.nanoTime() + ELECTION_NANOS;
        while (System.nanoTime() - deadline < 0) {
            AMQP.Queue.DeclareOk counts = channel.queueDeclarePassive(queue);
            if (counts.getConsumerCount() > 0) {
                return counts.getMessageCount();
            }
            LockSupport.parkNanos(SILENT_LEADER_NANOS);
        }
        throw new IOException("its leader does not answer");
    }

    /** Takes the first message. Unlike a count of 0, null proves that the queue is empty. */
    @Nullable
    Head first(AtomicInteger held) throws IOException {
        GetResponse got = channel.basicGet(queue, false);
        return got == null
                ? null
                : new Head(
                        new RabbitDelivery(origin, got.getEnvelope(), got.getProps(), got.getBody(), held, returns),
                        got.getMessageCount());
    }

    /**
     * Starts a consumer for {@code count} waiting messages, and waits until they have reached the sink or none has come
     * for the timeout. The caller cancels it.
     */
    Subscription burst(int count, Duration timeout, AtomicInteger held, Consumer<RabbitDelivery> sink)
            throws IOException {
        Subscription subscription = new Subscription(Math.min(count, MAX_CREDIT), held, sink);
        subscription.start(Map.of());
        subscription.awaitFull(timeout);
        return subscription;
    }

    /** Starts a consumer. The sink runs on the socket's reader. */
    Subscription subscribe(int credit, Consumer<RabbitDelivery> sink) throws IOException {
        return subscribe(credit, Map.of(), sink);
    }

    Subscription subscribe(int credit, Map<String, Object> arguments, Consumer<RabbitDelivery> sink)
            throws IOException {
        if (subscriptions == 0) {
            awaitLeader();
        }
        Subscription subscription = new Subscription(credit, new AtomicInteger(), sink);
        subscription.start(arguments);
        return subscription;
    }

    /**
     * A node passes a new consumer to the leader that it knows, and waits a minute for a silent one, even if another is
     * elected meanwhile. A count gives up on that leader after 250 ms, and then reads as an unused, empty queue.
     */
    void awaitLeader() throws IOException {
        awaitLeader(channel, queue);
    }

    static void awaitLeader(Channel channel, String queue) throws IOException {
        long deadline = System.nanoTime() + ELECTION_NANOS;
        while (System.nanoTime() - deadline < 0) {
            long start = System.nanoTime();
            AMQP.Queue.DeclareOk counts = channel.queueDeclarePassive(queue);
            long counted = System.nanoTime();
            if (counts.getMessageCount() + counts.getConsumerCount() > 0 || counted - start < SILENT_LEADER_NANOS) {
                return;
            }
            // The node answers this alone, so it measures the network.
            channel.basicQos(1);
            if ((counted - start) - (System.nanoTime() - counted) < SILENT_LEADER_NANOS) {
                return;
            }
        }
    }

    /** The first message, and how many wait behind it. */
    record Head(RabbitDelivery delivery, int behind) {}

    /** A consumer, whose credit AMQP cannot change while it runs. */
    final class Subscription extends DefaultConsumer {
        // A closing channel's messages return consumer by consumer, in the order of these tags.
        private final String tag = "waybill-" + HexFormat.of().toHexDigits(subscriptions++);
        private volatile int credit;
        private final AtomicInteger held;
        private final Consumer<RabbitDelivery> sink;

        private Subscription(int credit, AtomicInteger held, Consumer<RabbitDelivery> sink) {
            super(channel);
            this.credit = credit;
            this.held = held;
            this.sink = sink;
        }

        int credit() {
            return credit;
        }

        AtomicInteger held() {
            return held;
        }

        /** How many more messages the broker may send. It sends none once the channel is closed. */
        int unusedCredit() {
            return channel.isOpen() ? Math.max(0, credit - held.get()) : 0;
        }

        /** A full consumer has no delivery on its way, as long as none of its messages is settled. */
        boolean isFull() {
            return held.get() >= credit;
        }

        /**
         * Waits briefly until the consumer is full or the queue is empty. That makes it less likely that a cancel
         * overtakes a delivery, which a quorum queue would count as redelivered.
         */
        void awaitIdle() throws IOException {
            long deadline = System.nanoTime() + IDLE_TIMEOUT_NANOS;
            boolean idle = isFull();
            while (!idle) {
                // The round trip paces this loop.
                idle = ready() == 0 || isFull() || System.nanoTime() - deadline > 0;
            }
        }

        /** It ignores the queue's count, because through a follower messages arrive after that has dropped to 0. */
        private void awaitFull(Duration timeout) {
            int seen = 0;
            long lastArrival = System.nanoTime();
            while (!isFull()
                    && channel.isOpen()
                    && !Thread.currentThread().isInterrupted()
                    && System.nanoTime() - lastArrival < timeout.toNanos()) {
                LockSupport.parkNanos(POLL_NANOS);
                if (held.get() > seen) {
                    seen = held.get();
                    lastArrival = System.nanoTime();
                }
            }
        }

        void cancel() throws IOException {
            channel.basicCancel(tag);
        }

        /** For a full consumer, from RabbitMQ 4.3. What it holds counts against the new credit. */
        void widen(int newCredit, Map<String, Object> arguments) throws IOException {
            cancel();
            credit = newCredit;
            start(arguments);
        }

        private void start(Map<String, Object> arguments) throws IOException {
            channel.basicQos(credit);
            channel.basicConsume(queue, false, tag, false, false, arguments, this);
        }

        @Override
        public void handleDelivery(String consumerTag, Envelope envelope, BasicProperties properties, byte[] body) {
            sink.accept(new RabbitDelivery(origin, envelope, properties, body, held, returns));
        }

        @Override
        public void handleCancel(String consumerTag) {
            onLoss.accept(new TransportUnavailableException("RabbitMQ cancelled the consumer of queue '" + queue
                    + "', which was deleted or waited too long for an ack"));
        }
    }
}
