package dev.waybill.postgres;

import dev.waybill.TransportUnavailableException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Runs Waybill's own statements: on a connection from the pool, or on the reserved one while the pool has none. Handlers
 * can hold every pooled connection while they wait for a publish, so waiting for the pool could deadlock.
 */
final class WorkRunner {
    /** How long the pool gets to supply a connection. It is the shortest timeout that HikariCP takes. */
    static final Duration PATIENCE = Duration.ofMillis(250);

    private static final Logger LOG = System.getLogger(WorkRunner.class.getName());
    private static final Duration EXHAUSTED_FOR = Duration.ofSeconds(2);

    private final Database database;
    private final ReservedConnection reserved;
    private final ExecutorService helpers;
    private final AtomicInteger abandonedRequests = new AtomicInteger();
    private volatile long exhaustedUntil = System.nanoTime();

    WorkRunner(Database database, ReservedConnection reserved, ThreadFactory threads) {
        this.database = database;
        this.reserved = reserved;
        this.helpers = Executors.newCachedThreadPool(threads);
    }

    /** For a thread with no JTA transaction. */
    <T> T run(Database.Work<T> work) {
        if (abandonedRequests.get() == 0 && System.nanoTime() - exhaustedUntil >= 0) {
            Connection pooled = database.isApplications() ? borrowThroughHelper() : borrow();
            if (pooled != null) {
                return database.with(pooled, work);
            }
            exhaustedUntil = System.nanoTime() + EXHAUSTED_FOR.toNanos();
        }
        return reserved.inPlaceOfPool(work);
    }

    /** For work that competes for rows, on a thread with no JTA transaction. It may commit only at its end. */
    <T> T readCommitted(Database.Work<T> work) {
        return run(connection -> database.readCommitted(connection, work));
    }

    /** Always on the reserved connection, where nothing waits for the pool at all. */
    <T> T renewal(Database.Work<T> work) {
        return reserved.with(connection -> database.readCommitted(connection, work));
    }

    /** For any thread. A datasource could enlist the reserved connection in the JTA transaction of a thread that uses it. */
    <T> T outsideTransaction(Database.Work<T> work) {
        if (!database.isApplications()) {
            return run(work);
        }
        try {
            return onHelper(() -> run(work)).get();
        } catch (ExecutionException | InterruptedException e) {
            throw failure(e);
        }
    }

    void close() {
        helpers.shutdownNow();
    }

    private @Nullable Connection borrow() {
        try {
            return database.connectionWithinTimeout();
        } catch (SQLTransientConnectionException noneFree) {
            return null;
        } catch (SQLException e) {
            throw Database.explain(e);
        }
    }

    /** JDBC has no way to ask a datasource for a connection without waiting out its own timeout. */
    private @Nullable Connection borrowThroughHelper() {
        CompletableFuture<Connection> request = onHelper(database::connectionWithinTimeout);
        try {
            return request.get(PATIENCE.toNanos(), TimeUnit.NANOSECONDS);
        } catch (TimeoutException e) {
            abandon(request);
            return null;
        } catch (ExecutionException e) {
            if (e.getCause() instanceof SQLException refusal) {
                // A pool may refuse at once when it is exhausted. If the database is down, the reserved connection says
                // so.
                LOG.log(Level.DEBUG, "The datasource gave no connection", refusal);
                return null;
            }
            throw failure(e);
        } catch (InterruptedException e) {
            abandon(request);
            throw failure(e);
        }
    }

    private void abandon(CompletableFuture<Connection> request) {
        abandonedRequests.incrementAndGet();
        var unused = request.whenComplete((late, failure) -> {
            abandonedRequests.decrementAndGet();
            try {
                if (late != null) {
                    late.close();
                }
            } catch (SQLException e) {
                LOG.log(Level.DEBUG, "A connection that came too late could not be returned", e);
            }
        });
    }

    private <T> CompletableFuture<T> onHelper(Callable<T> task) {
        CompletableFuture<T> result = new CompletableFuture<>();
        try {
            helpers.execute(() -> {
                try {
                    result.complete(task.call());
                } catch (Exception | Error e) {
                    result.completeExceptionally(e);
                }
            });
        } catch (RejectedExecutionException e) {
            throw new TransportUnavailableException("The connection to PostgreSQL is closed", e);
        }
        return result;
    }

    private static RuntimeException failure(Exception wait) {
        if (wait instanceof InterruptedException) {
            Thread.currentThread().interrupt();
            return new TransportUnavailableException("Interrupted while waiting for PostgreSQL", wait);
        }
        return wait.getCause() instanceof RuntimeException known
                ? known
                : new TransportUnavailableException("A call to PostgreSQL failed", wait.getCause());
    }
}
