package dev.waybill.rabbitmq;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.GetResponse;
import com.rabbitmq.client.ShutdownSignalException;
import dev.waybill.MessagingException;
import dev.waybill.spi.QueueSpec;
import dev.waybill.spi.ThrottledLog;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Keeps one event queue's dead and wait queues in being. An {@code expires} policy deletes a quorum queue that nobody
 * consumes or reads, however much it holds, and neither a publish nor a declaration counts as a use. So each gets one of
 * the {@link IdleConsumers}, or where that cannot be, is read now and then.
 */
final class QueueKeeper {
    private static final System.Logger LOG = System.getLogger(QueueKeeper.class.getName());
    private static final Duration READ_EVERY = Duration.ofMinutes(5);
    /** A shorter retry has left its wait queue before that can expire, unless the event queue is full. */
    private static final Duration LONG_DELAY = Duration.ofSeconds(10);

    private final QueueSpec queue;
    private final String dead;
    private final AmqpConnection connection;
    private final TopologyCommands commands;
    private final Topology topology;
    private final IdleConsumers idle;
    private final RabbitDeadLetterStore letters;
    private final ThrottledLog failures = new ThrottledLog(LOG);
    /** The delays whose wait queues are ready for copies. */
    private final Set<Duration> declared = ConcurrentHashMap.newKeySet();
    /** Those, and the wait queues that other replicas have made. */
    private final Set<String> waitQueues = ConcurrentHashMap.newKeySet();

    private final Map<String, Long> readAt = new ConcurrentHashMap<>();
    private final ReentrantLock checking = new ReentrantLock();
    private long readEveryNanos = READ_EVERY.toNanos();
    private int replicas = Integer.MAX_VALUE;
    private boolean stopped;

    QueueKeeper(
            QueueSpec queue,
            AmqpConnection connection,
            Topology topology,
            IdleConsumers idle,
            RabbitDeadLetterStore letters) {
        this.queue = queue;
        this.dead = Names.dead(queue);
        this.connection = connection;
        this.commands = new TopologyCommands(connection);
        this.topology = topology;
        this.idle = idle;
        this.letters = letters;
    }

    boolean keeps(QueueSpec other) {
        return queue.equals(other);
    }

    /** Makes the wait queue, if this is the first retry with its delay. */
    void beforeRetry(Duration delay) {
        if (!declared.contains(delay)) {
            topology.declareWaitQueue(queue, delay);
            String name = Names.waitQueue(queue, delay);
            waitQueues.add(name);
            attempt(() -> keepWaitQueue(name));
            declared.add(delay);
        }
    }

    /** The same for a rung of the ladder. */
    void beforeDelay(Duration rung) {
        beforeRetry(DelayLadder.LOWEST);
        beforeRetry(rung);
    }

    /** Called before and after letters are stored, so that a dead queue that was empty does not expire with them. */
    void aroundDeaths() {
        if (idle.areAvailable() && !idle.has(dead)) {
            attempt(() -> keepDeadQueue(true));
        }
    }

    /** After a failed copy, its wait queue may be gone. */
    void forgetDeclarations() {
        declared.clear();
    }

    /** One round. While nothing has changed, it only reads counts. */
    void check() {
        attempt(() -> {
            AMQP.Queue.DeclareOk work = commands.find(queue.name());
            if (work == null) {
                return;
            }
            // The broker logs each search for a missing queue, so there is one only at first and when a replica leaves.
            if (work.getConsumerCount() < replicas) {
                queue.retryDelays().stream()
                        .filter(delay -> delay.compareTo(LONG_DELAY) >= 0 || work.getMessageCount() > 0)
                        .forEach(delay -> waitQueues.add(Names.waitQueue(queue, delay)));
                if (hasLadder()) {
                    DelayLadder.RUNGS.forEach(rung -> waitQueues.add(Names.waitQueue(queue, rung)));
                }
            }
            replicas = work.getConsumerCount();
            for (String name : waitQueues) {
                keepWaitQueue(name);
            }
            keepDeadQueue(false);
        });
    }

    /** Returns once no round can make the dead queue again. */
    void stop() {
        attempt(() -> stopped = true);
    }

    private boolean hasLadder() {
        String lowest = Names.waitQueue(queue, DelayLadder.LOWEST);
        return Names.fits(Names.waitQueue(queue, DelayLadder.RUNGS.get(DelayLadder.RUNGS.size() - 1)))
                && commands.find(lowest) != null;
    }

    private void keepWaitQueue(String name) throws IOException {
        AMQP.Queue.DeclareOk found = commands.find(name);
        if (found == null) {
            waitQueues.remove(name);
            declared.removeIf(delay -> Names.waitQueue(queue, delay).equals(name));
            noteLoss(name);
        } else if (!idle.areAvailable()) {
            if (isReadDue(name)) {
                read(name);
            }
        } else if (!idle.has(name) || found.getConsumerCount() == 0) {
            idle.attach(name);
        }
    }

    private void keepDeadQueue(boolean urgent) throws IOException {
        AMQP.Queue.DeclareOk found = commands.find(dead);
        if (found == null) {
            noteLoss(dead);
            if (commands.find(queue.name()) == null) {
                return;
            }
            topology.declareDeadQueue(queue);
        } else if (idle.has(dead) && found.getConsumerCount() > 0) {
            return;
        }
        boolean empty = found == null || found.getMessageCount() == 0;
        if (idle.areAvailable() && !idle.borrowAMessage()) {
            idle.attach(dead);
        } else if (empty) {
            // The first check only reads, which costs a starting application less.
            boolean later = !urgent && readAt.containsKey(dead);
            if (urgent || isReadDue(dead)) {
                read(dead);
            }
            if (later && idle.areAvailable()) {
                letters.unlessInUse(this::attachToDeadQueue);
            }
        } else if (idle.areAvailable()) {
            letters.unlessInUse(this::attachToDeadQueue);
        } else if (isReadDue(dead)) {
            letters.readAll();
            readAt.put(dead, System.nanoTime());
        }
    }

    /** In an empty queue the consumer gets a filler, or it would borrow the first letter as its observers look for it. */
    private void attachToDeadQueue() throws IOException {
        boolean empty = topology.countReady(dead) == 0;
        idle.attach(dead);
        if (!empty || letters.offerFiller()) {
            idle.awaitReturn(dead);
        }
    }

    private void read(String name) {
        commands.onQueue(name, channel -> {
            GetResponse first = channel.basicGet(name, false);
            if (first != null) {
                channel.basicNack(first.getEnvelope().getDeliveryTag(), false, true);
            }
            return channel;
        });
        readAt.put(name, System.nanoTime());
    }

    private boolean isReadDue(String name) {
        Long last = readAt.get(name);
        return last == null || System.nanoTime() - last >= readEveryNanos;
    }

    /** A queue that has gone since it was read may have expired, so the others are read more often. */
    private void noteLoss(String name) {
        idle.forget(name);
        Long last = readAt.remove(name);
        if (last != null) {
            readEveryNanos = Math.min(readEveryNanos, (System.nanoTime() - last) / 4);
        }
    }

    /** A failure fails no settlement, and the next round tries again. */
    private void attempt(AmqpSocket.Writes action) {
        checking.lock();
        try {
            if (!stopped) {
                action.run();
            }
        } catch (IOException | ShutdownSignalException | MessagingException e) {
            if (connection.isAlive() && !Thread.currentThread().isInterrupted()) {
                failures.warn(() -> "Cannot keep the dead and wait queues of RabbitMQ queue '" + queue.name()
                        + "' in use, so an expires policy could delete them: " + AmqpErrors.describe(e));
            }
        } finally {
            checking.unlock();
        }
    }
}
