package dev.waybill.rabbitmq;

import static java.util.Objects.requireNonNull;

import dev.waybill.spi.QueueSpec;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** One replica's claim to an ordered queue: a lock on the consuming connection, and a marker that outlives a crash. */
final class Ownership {
    private static final System.Logger LOG = System.getLogger(Ownership.class.getName());
    private static final Duration MARGIN = Duration.ofSeconds(1);
    private static final Duration UNWATCHED = Duration.ofSeconds(2);
    private static final Duration PROBE_EVERY = Duration.ofSeconds(1);

    private final QueueSpec queue;
    private final AmqpConnection connection;
    private final TopologyCommands commands;
    private final LockQueues locks;
    private final Duration disconnectedTimeout;

    private final AtomicBoolean ended = new AtomicBoolean();
    private volatile @Nullable String lock;
    private volatile boolean followsCleanStop;
    private volatile boolean besideLostConsumers;
    private boolean ownerIsLost;
    private long probedAt = System.nanoTime();

    /** When the messages of an owner that crashed are sure to be back, or 0. */
    private long readableAt;

    private long triedAt = System.nanoTime();

    Ownership(QueueSpec queue, AmqpConnection connection, LockQueues locks, Duration disconnectedTimeout) {
        this.queue = queue;
        this.connection = connection;
        this.commands = new TopologyCommands(connection);
        this.locks = locks;
        this.disconnectedTimeout = disconnectedTimeout;
    }

    /**
     * Returns true once the queue may be read. A consumer shows that another replica still holds messages, be it the last owner or
     * one that keeps no order. Looking for one first also spares the broker's log a refused lock for each try.
     */
    boolean tryBegin() throws IOException {
        // In a long pause, another replica may have owned the queue and crashed.
        if (System.nanoTime() - triedAt > UNWATCHED.toNanos()) {
            readableAt = 0;
        }
        triedAt = System.nanoTime();
        if (commands.onQueue(queue.name(), channel -> {
                            ChannelConsumer.awaitLeader(channel, queue.name());
                            return channel.consumerCount(queue.name());
                        })
                        > 0
                && !mayBeOfLostNode()) {
            readableAt = 0;
            return false;
        }
        if (isWaiting()) {
            return false;
        }
        String claimed = locks.tryClaim(Names.owner(queue), true);
        if (claimed == null) {
            return false;
        }
        try {
            if (hasPredecessorLeft()) {
                commands.onExchange(
                        marker(), channel -> channel.exchangeDeclare(marker(), "fanout", true, false, true, null));
                lock = claimed;
            }
        } finally {
            if (lock == null) {
                locks.release(claimed);
            }
        }
        return lock != null;
    }

    boolean followsCleanStop() {
        return followsCleanStop;
    }

    /** The broker ends a connection, and so its lock, no sooner than two heartbeats after it last heard from it. */
    Duration confirm() {
        String held = requireNonNull(lock);
        commands.onQueue(held, channel -> channel.queueDeclarePassive(held));
        return connection.heartbeat().multipliedBy(2);
    }

    /** Called once the channel is closed. */
    void end() {
        String held = lock;
        if (held == null || ended.getAndSet(true)) {
            return;
        }
        try {
            try {
                // The next owner needs the marker to see past those consumers.
                if (!besideLostConsumers) {
                    commands.deleteExchangeIfAllowed(marker());
                }
            } finally {
                locks.release(held);
            }
        } catch (IOException | RuntimeException e) {
            LOG.log(System.Logger.Level.DEBUG, "The lock ends with its connection", e);
        }
    }

    /** The broker counts the consumers of a lost node until it returns. They show by a marker whose lock nobody holds. */
    private boolean mayBeOfLostNode() {
        if (ownerIsLost || System.nanoTime() - probedAt > PROBE_EVERY.toNanos()) {
            ownerIsLost = locks.isAbandoned(Names.owner(queue)) && commands.hasExchange(marker());
            probedAt = System.nanoTime();
        }
        return ownerIsLost;
    }

    /**
     * From 4.3 the consumers of a lost node keep their messages for a while. Nothing tells that from the crash of a process, so
     * both are waited out.
     */
    private boolean hasPredecessorLeft() {
        besideLostConsumers = commands.onQueue(queue.name(), channel -> channel.consumerCount(queue.name())) > 0;
        if (besideLostConsumers && !ownerIsLost) {
            return false;
        }
        followsCleanStop = !commands.hasExchange(marker());
        if (!besideLostConsumers && (followsCleanStop || disconnectedTimeout.isZero())) {
            return true;
        }
        if (readableAt == 0) {
            readableAt = System.nanoTime() + disconnectedTimeout.plus(MARGIN).toNanos();
        }
        return !isWaiting();
    }

    private boolean isWaiting() {
        return readableAt != 0 && System.nanoTime() - readableAt < 0;
    }

    private String marker() {
        return Names.ownership(queue);
    }
}
