package dev.waybill.rabbitmq;

import com.rabbitmq.client.AMQP;
import dev.waybill.TransportUnavailableException;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Lets one caller at a time work on a dead queue, since each would miss the letters that another holds. Between
 * processes the lock is an exclusive queue, which the broker frees if its holder dies.
 */
final class DeadQueueLock {
    private static final Duration WAIT = Duration.ofSeconds(60);
    private static final Duration POLL = Duration.ofMillis(200);

    private final AmqpConnection connection;
    /** The lock within this process, since an exclusive queue excludes only other connections. */
    private final Map<String, ReentrantLock> local = new ConcurrentHashMap<>();

    DeadQueueLock(AmqpConnection connection) {
        this.connection = connection;
    }

    <T> T withLock(String queue, Work<T> work) throws IOException {
        long deadline = System.nanoTime() + WAIT.toNanos();
        ReentrantLock lock = local(queue);
        try {
            if (!lock.tryLock(WAIT.toNanos(), TimeUnit.NANOSECONDS)) {
                throw busy(queue);
            }
            try {
                String marker = Names.lock(queue);
                while (!claim(marker)) {
                    if (deadline - System.nanoTime() < 0) {
                        throw busy(queue);
                    }
                    Thread.sleep(POLL.toMillis());
                }
                try {
                    return work.run();
                } finally {
                    release(marker);
                }
            } finally {
                lock.unlock();
            }
        } catch (InterruptedException e) {
            throw AmqpErrors.interrupted("waiting for the dead letters in '" + queue + "'", e);
        }
    }

    /** Runs the action under the lock, unless that is taken. If the broker allows no lock, nobody can hold it. */
    void ifFree(String queue, AmqpSocket.Writes action) throws IOException {
        ReentrantLock lock = local(queue);
        if (!lock.tryLock()) {
            return;
        }
        try {
            String marker = Names.lock(queue);
            try {
                if (!claim(marker)) {
                    return;
                }
            } catch (IOException refused) {
                action.run();
                return;
            }
            try {
                action.run();
            } finally {
                release(marker);
            }
        } finally {
            lock.unlock();
        }
    }

    private ReentrantLock local(String queue) {
        return local.computeIfAbsent(queue, name -> new ReentrantLock(true));
    }

    private void release(String marker) throws IOException {
        connection.onTemporaryChannel(channel -> channel.queueDelete(marker));
    }

    private boolean claim(String marker) throws IOException {
        try {
            connection.onTemporaryChannel(
                    channel -> channel.queueDeclare(marker, false, true, false, Map.of("x-queue-type", "classic")));
            return true;
        } catch (IOException e) {
            if (AmqpErrors.replyCode(e) == AMQP.RESOURCE_LOCKED) {
                return false;
            }
            throw e;
        }
    }

    private static TransportUnavailableException busy(String queue) {
        return new TransportUnavailableException(
                "Another caller is still working on the dead letters in '" + queue + "'. Try again later");
    }

    interface Work<T> {
        T run() throws IOException;
    }
}
