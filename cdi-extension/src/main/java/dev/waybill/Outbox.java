package dev.waybill;

import java.sql.Connection;
import java.sql.SQLException;

/**
 * The injectable way to hand a JDBC transaction to the outbox, for applications without JTA.
 *
 * <pre>{@code
 * try (Outbox.Joined transaction = outbox.join(connection)) {
 *     insertOrder(connection, order);
 *     orders.created(order);
 *     transaction.commit();
 * }
 * }</pre>
 */
public interface Outbox {
    /**
     * Until the result is closed, this thread writes the events of patterns with an {@code outbox} through the connection,
     * which must reach the outbox's database. Other events are sent at once.
     *
     * @throws IllegalStateException if the connection is in auto-commit mode
     */
    Joined join(Connection connection) throws SQLException;

    /** A thread's part in a JDBC transaction. */
    interface Joined extends AutoCloseable {
        /**
         * Commits the connection and wakes the relay, or throws if an error has aborted the transaction or an event was
         * not written. After a commit by other means, the relay's next poll finds the events.
         */
        void commit() throws SQLException;

        /** Ends this thread's part. It neither commits, rolls back nor closes the connection. */
        @Override
        void close();
    }
}
