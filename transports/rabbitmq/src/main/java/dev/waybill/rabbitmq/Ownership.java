package dev.waybill.rabbitmq;

import static java.util.Objects.requireNonNull;

import com.rabbitmq.client.AMQP;
import dev.waybill.spi.QueueSpec;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** One replica's claim to an ordered queue: a lock on the consuming connection, and a marker that outlives a crash. */
final class Ownership {
    private static final System.Logger LOG = System.getLogger(Ownership.class.getName());
    private static final Duration PROBE_EVERY = Duration.ofSeconds(1);

    private final QueueSpec queue;
    private final AmqpConnection connection;
    private final TopologyCommands commands;
    private final LockQueues locks;
    private final Vacancy vacancy;

    private final AtomicBoolean ended = new AtomicBoolean();
    private volatile @Nullable String lock;
    private volatile boolean followsCleanStop;
    private volatile boolean besideLostConsumers;
    private boolean ownerIsLost;
    private long probedAt = System.nanoTime();

    Ownership(QueueSpec queue, AmqpConnection connection, LockQueues locks, Duration disconnectedTimeout) {
        this.queue = queue;
        this.connection = connection;
        this.commands = new TopologyCommands(connection);
        this.locks = locks;
        this.vacancy = new Vacancy(disconnectedTimeout, System::nanoTime);
    }

    /**
     * Returns true once the queue may be read. A consumer shows that another replica still holds messages, be it the last owner or
     * one that keeps no order. Looking for one first also spares the broker's log a refused lock for each try.
     */
    boolean tryBegin() throws IOException {
        if (!vacancy.isShownBy(counts(), this::isMarked, this::isOwnerLost)) {
            return false;
        }
        String claimed = locks.tryClaim(Names.owner(queue), true);
        if (claimed == null) {
            return false;
        }
        try {
            AMQP.Queue.DeclareOk counts = counts();
            besideLostConsumers = counts.getConsumerCount() > 0;
            followsCleanStop = !isMarked();
            if (vacancy.isShownBy(counts, () -> !followsCleanStop, () -> ownerIsLost)) {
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

    /**
     * When a lost node returns, the broker gives its active consumer the same messages again, and then takes all back in order.
     * So the younger ones have been delivered more often than those that replaced consumers had kept.
     */
    boolean findsReturnCountsSkewed() {
        return vacancy.sawKeptMessages();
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

    private AMQP.Queue.DeclareOk counts() {
        return commands.onQueue(queue.name(), channel -> {
            ChannelConsumer.awaitLeader(channel, queue.name());
            return channel.queueDeclarePassive(queue.name());
        });
    }

    /** A lost owner shows by a marker whose lock nobody holds. */
    private boolean isOwnerLost() {
        if (ownerIsLost || System.nanoTime() - probedAt > PROBE_EVERY.toNanos()) {
            ownerIsLost = locks.isAbandoned(Names.owner(queue)) && isMarked();
            probedAt = System.nanoTime();
        }
        return ownerIsLost;
    }

    private boolean isMarked() {
        return commands.hasExchange(marker());
    }

    private String marker() {
        return Names.ownership(queue);
    }
}
