package dev.waybill.postgres;

import dev.waybill.MessagingException;
import dev.waybill.TransportUnavailableException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.security.cert.CertificateException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.sql.DataSource;

/** Lends connections in auto-commit mode, and translates their failures into Waybill's exceptions. */
final class Database {
    private static final Logger LOG = System.getLogger(Database.class.getName());
    private static final Pattern PERMANENT = Pattern.compile("28.*|3D000|3F000|42501|08004");
    private static final long POOL_WAIT = TimeUnit.SECONDS.toNanos(30);

    /** Something done on a connection. */
    interface Work<T> {
        T run(Connection connection) throws SQLException;
    }

    private final DataSource dataSource;
    private final Optional<Runnable> ownPool;
    private final Set<Connection> lent = ConcurrentHashMap.newKeySet();
    private volatile boolean closed;
    private volatile int defaultIsolation = Connection.TRANSACTION_NONE;

    Database(DataSource dataSource, Optional<Runnable> ownPool) {
        this.dataSource = dataSource;
        this.ownPool = ownPool;
    }

    static Database over(DataSource applications) {
        return new Database(applications, Optional.empty());
    }

    static MessagingException explain(SQLException failure) {
        String words = "PostgreSQL: "
                + String.valueOf(failure.getMessage()).lines().findFirst().orElse("");
        boolean tls = Stream.iterate((Throwable) failure, Objects::nonNull, Throwable::getCause)
                .limit(10)
                .anyMatch(CertificateException.class::isInstance);
        return tls || PERMANENT.matcher(String.valueOf(failure.getSQLState())).matches()
                ? new MessagingException(words, failure)
                : new TransportUnavailableException(words, failure);
    }

    boolean isApplications() {
        return ownPool.isEmpty();
    }

    /** As the datasource gives it, for somebody else's transaction. */
    Connection connection() throws SQLException {
        long end = System.nanoTime() + POOL_WAIT;
        while (true) {
            try {
                return dataSource.getConnection();
            } catch (SQLTransientConnectionException noneYet) {
                // Closing a pool wakes nobody who waits for it, so Waybill's own pool has a short timeout, and this
                // loop tries again.
                if (isApplications() || closed || System.nanoTime() - end >= 0) {
                    throw noneYet;
                }
            }
        }
    }

    /** Asks the datasource once. */
    Connection connectionWithinTimeout() throws SQLException {
        return dataSource.getConnection();
    }

    /** Waits for a connection, so it is only for work that no handler waits for. */
    <T> T with(Work<T> work) {
        try {
            return with(connection(), work);
        } catch (SQLException e) {
            throw explain(e);
        }
    }

    /** Closes the connection afterwards. */
    <T> T with(Connection connection, Work<T> work) {
        try (connection) {
            lent.add(connection);
            try {
                if (closed) {
                    throw new TransportUnavailableException("The connection to PostgreSQL is closed");
                }
                commitEachStatement(connection);
                return work.run(connection);
            } catch (Error e) {
                // The driver may have stopped in the middle of an answer, which the next borrower would take for its
                // own.
                abort(connection);
                throw e;
            } finally {
                lent.remove(connection);
            }
        } catch (SQLException e) {
            throw explain(e);
        }
    }

    /**
     * At a stricter level, a statement fails on a row that another has just claimed or renewed. The level is set for one
     * transaction, since the session may be the application's next, or anybody's behind a pooler.
     */
    <T> T readCommitted(Connection connection, Work<T> work) throws SQLException {
        if (defaultIsolation == Connection.TRANSACTION_NONE) {
            defaultIsolation = connection.getTransactionIsolation();
        }
        return defaultIsolation > Connection.TRANSACTION_READ_COMMITTED
                ? transaction(connection, work)
                : work.run(connection);
    }

    /** Runs the work as one transaction, at read committed. */
    static <T> T transaction(Connection connection, Work<T> work) throws SQLException {
        connection.setAutoCommit(false);
        T result;
        try {
            Sql.update(connection, "set transaction isolation level read committed");
            result = work.run(connection);
            connection.commit();
        } catch (SQLException | RuntimeException | Error e) {
            try {
                connection.rollback();
                connection.setAutoCommit(true);
            } catch (SQLException broken) {
                e.addSuppressed(broken);
            }
            throw e;
        }
        connection.setAutoCommit(true);
        return result;
    }

    /** Unblocks every statement in progress. */
    void close() {
        closed = true;
        lent.forEach(Database::abort);
        ownPool.ifPresent(Runnable::run);
    }

    static void abort(Connection connection) {
        try {
            connection.abort(Runnable::run);
        } catch (SQLException | RuntimeException e) {
            LOG.log(Level.DEBUG, "A connection could not be aborted", e);
        }
    }

    private static void commitEachStatement(Connection connection) throws SQLException {
        if (connection.getAutoCommit()) {
            return;
        }
        try {
            connection.setAutoCommit(true);
        } catch (SQLException enlisted) {
            // A client's first call can open the transport on a thread with a JTA transaction.
            LOG.log(Level.DEBUG, "The connection belongs to the caller's transaction", enlisted);
        }
    }
}
