package dev.waybill.spi;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;

/** What a transport on a database offers the outbox and inbox: writes in somebody else's transaction. */
public interface TransactionalStore {
    /** Whether connections come from the application's datasource, and so can take part in JTA. */
    boolean isApplicationDataSource();

    /** A connection for the calling thread, which the caller closes. */
    Connection connection() throws SQLException;

    /** The database's own number for the connection's transaction. Throws if an error has aborted that. */
    long transactionId(Connection connection) throws SQLException;

    /** Writes a message to this queue alone. It neither confirms the message nor commits. */
    void append(Connection connection, QueueSpec queue, Outgoing message) throws SQLException;

    /**
     * As {@link #append}, for a thread with no transaction. Override it if {@link #connection} can wait for connections
     * that handlers hold, since the caller may be one of them.
     */
    default void appendAndCommit(QueueSpec queue, Outgoing message) throws SQLException {
        try (Connection connection = connection()) {
            append(connection, queue, message);
            if (!connection.getAutoCommit()) {
                connection.commit();
            }
        }
    }

    /** Wakes the queue's readers after a commit. It does not block. */
    void wake(QueueSpec queue);

    /**
     * Records that the group handles this message, and returns false if it had. While another transaction is recording
     * the same, this waits for its end.
     */
    boolean remember(Connection connection, String group, String pattern, String id, Duration retention)
            throws SQLException;
}
