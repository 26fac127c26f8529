package dev.waybill.postgres;

import dev.waybill.MessagingException;
import dev.waybill.TransportUnavailableException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.sql.DataSource;

/** Lends connections, each statement on which commits by itself, and puts their failures in the core's terms. */
final class Database {
    private static final Logger LOG = System.getLogger(Database.class.getName());
    private static final Pattern PERMANENT = Pattern.compile("28.*|3D000|3F000|42501|08004");

    /** Something done on a connection. */
    interface Work<T> {
        T run(Connection connection) throws SQLException;
    }

    private final DataSource dataSource;
    private final Optional<Runnable> ownPool;
    private final Set<Connection> lent = ConcurrentHashMap.newKeySet();
    private volatile boolean closed;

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
                .anyMatch(java.security.cert.CertificateException.class::isInstance);
        return tls || PERMANENT.matcher(String.valueOf(failure.getSQLState())).matches()
                ? new MessagingException(words, failure)
                : new TransportUnavailableException(words, failure);
    }

    boolean isApplications() {
        return ownPool.isEmpty();
    }

    /** As the datasource gives it, for somebody else's transaction. */
    Connection connection() throws SQLException {
        return dataSource.getConnection();
    }

    <T> T with(Work<T> work) {
        try (Connection connection = dataSource.getConnection()) {
            lent.add(connection);
            try {
                if (closed) {
                    throw new TransportUnavailableException("The connection to PostgreSQL is closed");
                }
                commitEachStatement(connection);
                return work.run(connection);
            } finally {
                lent.remove(connection);
            }
        } catch (SQLException e) {
            throw explain(e);
        }
    }

    /** Unblocks every statement in progress. */
    void close() {
        closed = true;
        for (Connection connection : lent) {
            try {
                connection.abort(Runnable::run);
            } catch (SQLException | RuntimeException e) {
                LOG.log(Level.DEBUG, "A connection could not be aborted", e);
            }
        }
        ownPool.ifPresent(Runnable::run);
    }

    private static void commitEachStatement(Connection connection) throws SQLException {
        if (connection.getAutoCommit()) {
            return;
        }
        try {
            connection.setAutoCommit(true);
        } catch (SQLException enlisted) {
            // Only an operator's call runs on a thread with a JTA transaction, and it may as well join that.
            LOG.log(Level.DEBUG, "The connection belongs to the caller's transaction", enlisted);
        }
    }
}
