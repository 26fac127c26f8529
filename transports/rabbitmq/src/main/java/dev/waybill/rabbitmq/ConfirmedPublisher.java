package dev.waybill.rabbitmq;

import dev.waybill.MessagingException;
import dev.waybill.TransportUnavailableException;
import dev.waybill.spi.QueueSpec;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** Stores copies through the publishing connection, so that an alarm which blocks them holds up no acknowledgement. */
final class ConfirmedPublisher {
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

    /**
     * Publishes all copies, waits for their fates, and acknowledges each original whose copy is stored. It throws if any
     * is not. There is no deadline: under an alarm the copies arrive in the end, and giving up would only repeat them.
     */
    void move(List<RabbitDelivery> originals, List<Publication> copies, AckLedger ledger) throws IOException {
        CountDownLatch answered = new CountDownLatch(copies.size());
        List<Copy> pending =
                copies.stream().map(copy -> new Copy(copy, answered)).toList();
        channel().publish(pending);
        MessagingException failure = null;
        try {
            answered.await();
        } catch (InterruptedException e) {
            failure = AmqpErrors.interrupted("RabbitMQ was storing copies", e);
        }
        List<RabbitDelivery> moved = new ArrayList<>(originals.size());
        for (int i = 0; i < pending.size(); i++) {
            if (pending.get(i).stored) {
                moved.add(originals.get(i));
            } else if (failure == null) {
                failure = pending.get(i).failure;
            }
        }
        ledger.ack(moved);
        if (failure != null) {
            throw failure;
        }
    }

    /** Those whose bodies the broker holds but would not take again, because its size limit has been lowered since. */
    List<RabbitDelivery> uncopyable(List<RabbitDelivery> originals) {
        SizeLimit limit = new SizeLimit(connection);
        return originals.stream().filter(each -> !limit.admits(each.body())).toList();
    }

    boolean isIdle() {
        return channel.isIdle();
    }

    void failAll(Throwable cause) {
        channel.failAll(cause);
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

    private static final class Copy extends ConfirmedChannel.Pending {
        private final CountDownLatch answered;
        private volatile boolean stored;
        private volatile @Nullable MessagingException failure;

        Copy(Publication publication, CountDownLatch answered) {
            super(publication);
            this.answered = answered;
        }

        @Override
        void stored() {
            stored = true;
            answered.countDown();
        }

        @Override
        void unroutable() {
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
