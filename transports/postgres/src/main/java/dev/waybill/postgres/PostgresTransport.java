package dev.waybill.postgres;

import static java.util.Objects.requireNonNull;

import dev.waybill.TransportUnavailableException;
import dev.waybill.spi.DeadLetterStore;
import dev.waybill.spi.ExclusiveSource;
import dev.waybill.spi.MonitoredTransport;
import dev.waybill.spi.Outgoing;
import dev.waybill.spi.QueueSpec;
import dev.waybill.spi.Source;
import dev.waybill.spi.TransactionalStore;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One connection attempt: a pool or datasource, and one reserved connection from it. */
final class PostgresTransport implements MonitoredTransport {
    private static final Logger LOG = System.getLogger(PostgresTransport.class.getName());
    private static final long EXPIRY_SECONDS = 10;
    private static final String BIND = """
            insert into waybill_binding (pattern, queue, max_length) select pattern, ?, ?::integer from unnest(?::text[]) pattern
            on conflict (pattern, queue) do update set max_length = excluded.max_length
            where waybill_binding.max_length is distinct from excluded.max_length""";
    private static final String RETIRE = """
            with unbound as (delete from waybill_binding where queue = ?), emptied as (delete from waybill_message where queue = ? or id = ?)
            delete from waybill_dead_letter where queue = ?""";

    private static final String BACKLOG = "select count(*) from waybill_message where queue = ? and due_at <= now()";

    private final Supplier<Database> opener;
    private final boolean declareSchema;
    private final AtomicBoolean poolHasRoom;
    private final ThreadFactory threads;
    private final ScheduledThreadPoolExecutor background;
    private final ReservedConnection reserved = new ReservedConnection();
    private final Map<String, QueueSpec> declared = new ConcurrentHashMap<>();
    private final List<Future<?>> loops = new CopyOnWriteArrayList<>();
    private volatile @Nullable Database database;
    private volatile @Nullable WorkRunner runner;

    /** {@code poolHasRoom} is shared by all of a transport's attempts, and is set once the pool is known to be large enough. */
    PostgresTransport(
            Supplier<Database> opener, boolean declareSchema, AtomicBoolean poolHasRoom, ThreadFactory threads) {
        this.poolHasRoom = poolHasRoom;
        this.threads = threads;
        this.opener = opener;
        this.declareSchema = declareSchema;
        this.background = new ScheduledThreadPoolExecutor(2, threads);
    }

    @Override
    public void open(Listener listener) {
        Database opened = opener.get();
        database = opened;
        runner = new WorkRunner(opened, reserved, threads);
        try {
            opened.with(connection -> Schema.ensure(connection, declareSchema));
            loops.add(background.submit(() -> reserved.watch(opened, listener::lost)));
            loops.add(background.scheduleWithFixedDelay(this::deleteExpired, 0, EXPIRY_SECONDS, TimeUnit.SECONDS));
        } catch (RejectedExecutionException closed) {
            opened.close();
            throw new TransportUnavailableException("The transport was closed as it opened", closed);
        }
        reserved.awaitStart();
        if (!poolHasRoom.get()) {
            requireSecondConnection(opened);
            poolHasRoom.set(true);
        }
    }

    @Override
    public boolean isAlive() {
        return loops.stream().noneMatch(Future::isDone);
    }

    @Override
    public void declare(QueueSpec queue) {
        declared.put(queue.name(), queue);
        if (queue.declare()) {
            String[] patterns = queue.patterns().toArray(String[]::new);
            runner().outsideTransaction(connection ->
                    Sql.update(connection, BIND, queue.name(), queue.limits().maxLength(), patterns));
        }
    }

    @Override
    public Source source(QueueSpec queue) {
        return new PostgresSource(queue, runner(), reserved);
    }

    @Override
    public @Nullable ExclusiveSource tryOwn(QueueSpec queue, String owner) {
        return OwnedSource.tryOpen(queue, owner, runner(), reserved);
    }

    @Override
    public Source listen(QueueSpec queue) {
        return ListenerQueues.open(queue, runner(), reserved);
    }

    @Override
    public boolean exists(QueueSpec queue) {
        // A queue that is not declared has no binding of Waybill's to tell by.
        return !queue.declare()
                || runner().outsideTransaction(connection ->
                                        Sql.numbers(connection, PostgresSource.EXISTS, queue.pattern(), queue.name()))
                                .get(0)
                        > 0;
    }

    @Override
    public void send(List<Outgoing> batch) {
        new Publisher(runner(), reserved).send(batch);
    }

    @Override
    public OptionalLong backlog(QueueSpec queue) {
        return OptionalLong.of(runner().outsideTransaction(connection -> Sql.numbers(connection, BACKLOG, queue.name()))
                .get(0));
    }

    @Override
    public DeadLetterStore deadLetters(QueueSpec queue) {
        return new DeadLetterTable(queue, runner(), reserved);
    }

    @Override
    public void retire(String group, String pattern) {
        String name = group + "." + pattern;
        runner().outsideTransaction(
                        connection -> Sql.update(connection, RETIRE, name, name, OwnerRow.idOf(name), name));
    }

    @Override
    public TransactionalStore store() {
        return new PostgresStore(database(), runner(), reserved);
    }

    @Override
    public void close(Duration grace) {
        reserved.close();
        background.shutdown();
        try {
            background.awaitTermination(Math.min(grace.toMillis(), 1000), TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        Optional.ofNullable(database).ifPresent(Database::close);
        Optional.ofNullable(runner).ifPresent(WorkRunner::close);
        background.shutdownNow();
    }

    private Database database() {
        return requireNonNull(database);
    }

    private WorkRunner runner() {
        return requireNonNull(runner);
    }

    /** The queues would run on the reserved connection alone, but the application and its inboxes would starve. */
    private static void requireSecondConnection(Database database) {
        try {
            database.connection().close();
        } catch (SQLException e) {
            throw new TransportUnavailableException(
                    "The datasource has no connection beside the one that Waybill keeps; raise its pool's size", e);
        }
    }

    private void deleteExpired() {
        try {
            // A sweep can be long, and nobody waits for it, so it stays off the reserved connection.
            database()
                    .with(pooled -> database().readCommitted(pooled, connection -> {
                        PostgresStore.expire(connection);
                        ListenerQueues.expire(connection);
                        for (QueueSpec queue : declared.values()) {
                            DeadLetterTable.expire(connection, queue);
                        }
                        return true;
                    }));
        } catch (RuntimeException e) {
            LOG.log(Level.DEBUG, "Expired rows stay until the next sweep", e);
        }
    }
}
