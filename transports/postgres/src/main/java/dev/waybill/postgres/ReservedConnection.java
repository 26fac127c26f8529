package dev.waybill.postgres;

import static java.util.Objects.requireNonNullElse;

import dev.waybill.TransportUnavailableException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.PGNotification;

/**
 * Keeps one connection out of the pool, so that Waybill's own work never waits behind handlers. It also carries wake-ups
 * and a heartbeat. Wake-ups only cut latency: none is received behind a pooler, and readers poll as well.
 */
final class ReservedConnection {
    private static final Logger LOG = System.getLogger(ReservedConnection.class.getName());
    private static final int LISTEN_MILLIS = 50;
    private static final int NETWORK_TIMEOUT_MILLIS = 10_000;
    private static final int START_SECONDS = 60;
    private static final long BUSY_FOR = TimeUnit.SECONDS.toNanos(1);
    private static final long HEARTBEAT = TimeUnit.SECONDS.toNanos(2);
    // It names a table, so that it also fails once the tables are gone.
    private static final String WRITABLE =
            "select count(*) from waybill_schema where current_setting('transaction_read_only') = 'off'";

    private final Map<String, Set<Runnable>> readers = new ConcurrentHashMap<>();
    private final Set<String> unannounced = ConcurrentHashMap.newKeySet();
    private final ReentrantLock lock = new ReentrantLock(true);
    private final CompletableFuture<Connection> obtained = new CompletableFuture<>();
    private volatile long busyUntil = System.nanoTime();
    private volatile boolean closed;

    /** Runs until the connection fails or this is closed. */
    void watch(Database database, Consumer<Throwable> onLoss) {
        try {
            database.with(connection -> {
                int timeout = connection.getNetworkTimeout();
                connection.setNetworkTimeout(Runnable::run, NETWORK_TIMEOUT_MILLIS);
                PGConnection listening = null;
                try {
                    listening = listen(connection);
                    serve(connection, listening);
                } finally {
                    restore(connection, timeout, listening != null);
                }
                return true;
            });
        } catch (RuntimeException | Error e) {
            obtained.completeExceptionally(e);
            onLoss.accept(e);
        }
    }

    void awaitStart() {
        try {
            obtained.get(START_SECONDS, TimeUnit.SECONDS);
        } catch (ExecutionException | TimeoutException e) {
            throw e.getCause() instanceof RuntimeException known
                    ? known
                    : new TransportUnavailableException("No connection to PostgreSQL could be reserved", e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new TransportUnavailableException("Interrupted while connecting to PostgreSQL", e);
        }
    }

    <T> T with(Database.Work<T> work) {
        lock.lock();
        try {
            if (closed) {
                throw new TransportUnavailableException("The connection to PostgreSQL is closed");
            }
            return work.run(obtained.join());
        } catch (SQLException e) {
            throw Database.explain(e);
        } catch (Error e) {
            // The driver may have stopped in the middle of an answer. The watch then fails too, and reports the loss.
            Database.abort(obtained.join());
            throw e;
        } finally {
            lock.unlock();
        }
    }

    /** More such work is likely to follow, so for a while the connection is not blocked by listening. */
    <T> T inPlaceOfPool(Database.Work<T> work) {
        busyUntil = System.nanoTime() + BUSY_FOR;
        return with(work);
    }

    void subscribe(String queue, Runnable wake) {
        readers.computeIfAbsent(queue, name -> ConcurrentHashMap.newKeySet()).add(wake);
    }

    void unsubscribe(String queue, Runnable wake) {
        Optional.ofNullable(readers.get(queue)).ifPresent(wakers -> wakers.remove(wake));
    }

    /** Wakes this process's readers now, and others' soon. NOTIFY takes a server-wide lock, so those are gathered. */
    void announce(String queue) {
        wake(queue);
        unannounced.add(queue);
    }

    void close() {
        closed = true;
    }

    /** Null if it cannot listen. */
    private static @Nullable PGConnection listen(Connection connection) throws SQLException {
        // A server's own copy of the driver has other classes, and cannot be asked for notifications. Behind a pooler,
        // they would go to whoever has the session next.
        if (!connection.isWrapperFor(PGConnection.class) || Poolers.isBehindOne(connection)) {
            return null;
        }
        Sql.update(connection, "listen waybill");
        return connection.unwrap(PGConnection.class);
    }

    private void serve(Connection connection, @Nullable PGConnection listening) throws SQLException {
        obtained.complete(connection);
        long checkedAt = System.nanoTime();
        while (!closed) {
            boolean busy = System.nanoTime() - busyUntil < 0;
            if (listening == null || busy) {
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(LISTEN_MILLIS));
            }
            lock.lock();
            try {
                if (listening != null) {
                    receiveNotifications(listening, busy ? 1 : LISTEN_MILLIS);
                }
                sendNotifications(connection);
                if (System.nanoTime() - checkedAt > HEARTBEAT) {
                    checkedAt = System.nanoTime();
                    checkWritable(connection);
                }
            } finally {
                lock.unlock();
            }
        }
    }

    /** The connection goes back to a pool that may be the application's. */
    private void restore(Connection connection, int timeout, boolean listening) {
        lock.lock();
        try {
            closed = true;
            if (listening) {
                Sql.update(connection, "unlisten waybill");
            }
            connection.setNetworkTimeout(Runnable::run, timeout);
        } catch (SQLException broken) {
            LOG.log(Level.DEBUG, "The reserved connection is left for its pool to discard", broken);
        } finally {
            lock.unlock();
        }
    }

    private static void checkWritable(Connection connection) throws SQLException {
        if (Sql.numbers(connection, WRITABLE).get(0) == 0) {
            throw new TransportUnavailableException("PostgreSQL has become read-only");
        }
    }

    private void receiveNotifications(PGConnection listening, int waitMillis) throws SQLException {
        for (PGNotification notification :
                requireNonNullElse(listening.getNotifications(waitMillis), new PGNotification[0])) {
            if (notification.getPID() != listening.getBackendPID()) {
                wake(notification.getParameter());
            }
        }
    }

    private void sendNotifications(Connection connection) throws SQLException {
        String[] queues = unannounced.toArray(String[]::new);
        if (queues.length > 0) {
            Arrays.stream(queues).forEach(unannounced::remove);
            Sql.numbers(connection, "select count(pg_notify('waybill', queue)) from unnest(?::text[]) queue", (Object)
                    queues);
        }
    }

    private void wake(String queue) {
        readers.getOrDefault(queue, Set.of()).forEach(Runnable::run);
    }
}
