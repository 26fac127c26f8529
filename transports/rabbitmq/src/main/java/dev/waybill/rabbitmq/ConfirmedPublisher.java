package dev.waybill.rabbitmq;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.ShutdownSignalException;
import dev.waybill.MessagingException;
import dev.waybill.TransportUnavailableException;
import dev.waybill.spi.QueueSpec;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Publishes the transport's own messages, such as retry and dead copies, and waits for their confirms. It uses the
 * publishing connection, so that an alarm which blocks them holds up no acknowledgement.
 */
final class ConfirmedPublisher {
    private static final long POLL_NANOS = 1_000_000;

    private final AmqpConnection connection;
    private final ReentrantLock reopening = new ReentrantLock();
    private volatile ConfirmedChannel channel;

    ConfirmedPublisher(AmqpConnection connection) throws IOException {
        this.connection = connection;
        this.channel = new ConfirmedChannel(connection);
    }

    CopyFactory copiesOf(QueueSpec queue) {
        return new CopyFactory(queue, connection.frameMax());
    }

    /** Returns once all are stored, and throws if any is not. */
    void publish(List<Publication> publications) throws IOException {
        for (Confirm confirm : start(publications)) {
            MessagingException failure = confirm.await();
            if (failure != null) {
                throw failure;
            }
        }
    }

    /** Returns false if no queue takes it, and throws if one does but does not store it. */
    boolean isRouted(Publication publication) throws IOException {
        Confirm confirm = start(List.of(publication)).get(0);
        MessagingException failure = confirm.await();
        if (failure != null && !confirm.returned) {
            throw failure;
        }
        return failure == null;
    }

    /**
     * Publishes the copies, and acknowledges each original whose copy is stored. It throws if any is not. There is no
     * deadline: under an alarm the copies arrive in the end, and giving up would only repeat them.
     */
    void move(List<RabbitDelivery> originals, List<Publication> copies, AckLedger ledger) throws IOException {
        List<Confirm> confirms = start(copies);
        List<RabbitDelivery> moved = new ArrayList<>(originals.size());
        MessagingException firstFailure = null;
        for (int i = 0; i < confirms.size(); i++) {
            MessagingException failure = confirms.get(i).await();
            if (failure == null) {
                moved.add(originals.get(i));
            } else if (firstFailure == null) {
                firstFailure = failure;
            }
        }
        ledger.ack(moved);
        if (firstFailure != null) {
            throw firstFailure;
        }
    }

    /** Those whose bodies the broker holds but would not take again, because its size limit has been lowered since. */
    List<RabbitDelivery> uncopyable(List<RabbitDelivery> originals) {
        SizeLimit limit = new SizeLimit(connection);
        return originals.stream().filter(each -> !limit.admits(each.body())).toList();
    }

    /** Whether the broker reads what is published. It announces an alarm only to a connection that has just published. */
    boolean isRead(BackgroundTasks tasks) {
        if (!isWritable()) {
            return false;
        }
        // No queue has the empty name, so the broker drops it.
        Publication probe = new Publication("", "", false, new BasicProperties(), new byte[1]);
        Future<?> answer = tasks.start(() -> {
            try {
                publish(List.of(probe));
            } catch (IOException | ShutdownSignalException e) {
                throw AmqpErrors.unavailable("Cannot publish to RabbitMQ", e);
            }
        });
        while (!answer.isDone() && isWritable() && !Thread.currentThread().isInterrupted()) {
            LockSupport.parkNanos(POLL_NANOS);
        }
        return answer.isDone() && isWritable();
    }

    boolean isIdle() {
        return channel.isIdle();
    }

    boolean isWritable() {
        return connection.isWritable();
    }

    void failAll(Throwable cause) {
        channel.failAll(cause);
    }

    private List<Confirm> start(List<Publication> publications) throws IOException {
        List<Confirm> confirms = publications.stream().map(Confirm::new).toList();
        channel().publish(confirms);
        return confirms;
    }

    private ConfirmedChannel channel() throws IOException {
        reopening.lock();
        try {
            if (!channel.isOpen()) {
                channel = new ConfirmedChannel(connection);
            }
            return channel;
        } finally {
            reopening.unlock();
        }
    }

    private static final class Confirm extends ConfirmedChannel.Pending {
        private final CountDownLatch answered = new CountDownLatch(1);
        private volatile boolean stored;
        private volatile boolean returned;
        private volatile @Nullable MessagingException failure;

        Confirm(Publication publication) {
            super(publication);
        }

        /** Waits for the broker's answer, and returns null if the message is stored. */
        @Nullable
        MessagingException await() {
            try {
                if (!stored) {
                    answered.await();
                }
                return stored ? null : failure;
            } catch (InterruptedException e) {
                return AmqpErrors.interrupted("RabbitMQ was storing copies", e);
            }
        }

        @Override
        void stored() {
            stored = true;
            answered.countDown();
        }

        @Override
        void unroutable() {
            returned = true;
            failed(new TransportUnavailableException(
                    "RabbitMQ queue '" + publication().routingKey() + "' is gone, so it stored no copy"));
        }

        @Override
        void failed(TransportUnavailableException cause) {
            failure = cause;
            answered.countDown();
        }
    }
}
