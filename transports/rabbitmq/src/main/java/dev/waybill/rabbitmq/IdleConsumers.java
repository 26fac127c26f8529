package dev.waybill.rabbitmq;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.DefaultConsumer;
import com.rabbitmq.client.Envelope;
import com.rabbitmq.client.ShutdownSignalException;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Consumers that keep no message, on one channel. A queue that has one never expires, and nothing is written for it.
 *
 * <p>On 3.x such a consumer has no credit. From 4.3 it times out on its first message: the broker takes that back at
 * once, without counting it against a delivery limit, and keeps the consumer but sends it no more. 4.0 to 4.2 have
 * neither.
 */
final class IdleConsumers {
    private static final Map<String, Object> NO_CREDIT = Map.of("x-credit", Map.of("credit", 0L, "drain", false));
    private static final Map<String, Object> TIMES_OUT = Map.of("x-consumer-timeout", 1);
    private static final Duration RETURN_WAIT = Duration.ofSeconds(10);
    private static final Duration RETRY_AFTER = Duration.ofMinutes(5);

    private final AmqpConnection connection;
    private final @Nullable Map<String, Object> arguments;
    private final Map<String, IdleConsumer> consumers = new ConcurrentHashMap<>();
    private final ReentrantLock opening = new ReentrantLock();
    private @Nullable Channel channel;
    private volatile long usableAt = System.nanoTime();

    IdleConsumers(AmqpConnection connection) {
        this.connection = connection;
        BrokerVersion version = connection.version();
        this.arguments = version.isAtLeast(4, 3) ? TIMES_OUT : version.major() == 3 ? NO_CREDIT : null;
    }

    boolean areAvailable() {
        return arguments != null && System.nanoTime() - usableAt >= 0;
    }

    /** Whether a new consumer hides one message from others for a moment. */
    boolean borrowAMessage() {
        return TIMES_OUT.equals(arguments);
    }

    boolean has(String queue) {
        IdleConsumer consumer = consumers.get(queue);
        return consumer != null && consumer.getChannel().isOpen();
    }

    /** For a queue that has been deleted, which took its consumer with it. */
    void forget(String queue) {
        consumers.remove(queue);
    }

    void attach(String queue) throws IOException {
        IdleConsumer consumer = new IdleConsumer(channel());
        consumer.getChannel().basicConsume(queue, false, arguments, consumer);
        consumers.put(queue, consumer);
    }

    /** Waits until the queue's new consumer has got a message, and the broker has taken it back. */
    void awaitReturn(String queue) {
        IdleConsumer consumer = consumers.get(queue);
        try {
            if (consumer != null && !consumer.ended.await(RETURN_WAIT.toNanos(), TimeUnit.NANOSECONDS)) {
                releaseKeptMessages();
            }
        } catch (InterruptedException e) {
            throw AmqpErrors.interrupted("waiting for RabbitMQ queue '" + queue + "'", e);
        }
    }

    /** A cluster that is half-way through its upgrade to 4.3 ignores the timeout. Closing gives the message back. */
    void releaseKeptMessages() {
        for (IdleConsumer consumer : consumers.values()) {
            if (consumer.keepsAMessage()) {
                usableAt = System.nanoTime() + RETRY_AFTER.toNanos();
                AmqpConnection.close(consumer.getChannel());
            }
        }
    }

    private Channel channel() throws IOException {
        opening.lock();
        try {
            if (channel == null || !channel.isOpen()) {
                Channel opened = connection.channel();
                opened.basicQos(1);
                channel = opened;
            }
            return channel;
        } finally {
            opening.unlock();
        }
    }

    private static final class IdleConsumer extends DefaultConsumer {
        private final CountDownLatch ended = new CountDownLatch(1);
        private volatile @Nullable Long receivedAt;

        IdleConsumer(Channel channel) {
            super(channel);
        }

        boolean keepsAMessage() {
            Long since = receivedAt;
            return since != null && ended.getCount() > 0 && System.nanoTime() - since > RETURN_WAIT.toNanos() / 2;
        }

        @Override
        public void handleDelivery(String tag, Envelope envelope, BasicProperties properties, byte[] body) {
            receivedAt = System.nanoTime();
        }

        @Override
        public void handleCancel(String tag) {
            ended.countDown();
        }

        @Override
        public void handleShutdownSignal(String tag, ShutdownSignalException cause) {
            ended.countDown();
        }
    }
}
