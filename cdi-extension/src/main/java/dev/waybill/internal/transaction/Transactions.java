package dev.waybill.internal.transaction;

import dev.waybill.Inbox;
import dev.waybill.Outbox;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Knows the transaction of the calling thread. A JDBC connection that was handed over comes before JTA. */
public final class Transactions implements Outbox, Inbox {
    @SuppressWarnings("ThreadLocalUsage") // One for each application, and always emptied.
    private final ThreadLocal<Handover> handovers = new ThreadLocal<>();

    private final Supplier<ManagedTransactions> finder;
    private volatile @Nullable ManagedTransactions managed;

    public Transactions(Supplier<ManagedTransactions> finder) {
        this.finder = finder;
    }

    /** A connection that was handed over. */
    public final class Handover implements Joined {
        private final Connection connection;
        private final @Nullable String database;
        private final @Nullable Handover outer = handovers.get();
        private final Enlistment enlistment = new Enlistment();

        private Handover(Connection connection, @Nullable String database) {
            this.database = database;
            this.connection = connection;
        }

        public Connection connection() {
            return connection;
        }

        /** The transport that the connection came from, or null if it is the application's own. */
        public @Nullable String database() {
            return database;
        }

        @Override
        public void commit() throws SQLException {
            enlistment.checkWhole();
            checkNotAborted(connection);
            connection.commit();
            enlistment.committed();
        }

        @Override
        public void close() {
            if (outer == null) {
                handovers.remove();
            } else {
                handovers.set(outer);
            }
        }
    }

    /** PostgreSQL answers the commit of an aborted transaction with a silent rollback, and a query with an error. */
    public static void checkNotAborted(Connection connection) throws SQLException {
        try (Statement probe = connection.createStatement()) {
            probe.execute("select 1");
        }
    }

    /** What waits for the commit of the transaction that an outbox would join, or null if there is none. */
    public @Nullable Enlistment current() {
        Handover handover = handovers.get();
        return handover == null ? managed().current() : handover.enlistment;
    }

    /** Looks for JTA again if there was none, since a client can be called before the container offers it. */
    public void refresh() {
        if (!managed().available()) {
            managed = finder.get();
        }
    }

    public ManagedTransactions managed() {
        ManagedTransactions found = managed;
        if (found == null) {
            found = finder.get();
            managed = found;
        }
        return found;
    }

    public @Nullable Handover handover() {
        return handovers.get();
    }

    @Override
    public Joined join(Connection connection) throws SQLException {
        return join(connection, null);
    }

    public Joined join(Connection connection, @Nullable String database) throws SQLException {
        if (connection.getAutoCommit()) {
            throw new IllegalStateException(
                    "The connection has no transaction to join; call setAutoCommit(false) first");
        }
        Handover handover = new Handover(connection, database);
        handovers.set(handover);
        return handover;
    }

    @Override
    public Connection connection() {
        Handover handover = handovers.get();
        if (handover == null) {
            throw new IllegalStateException(
                    "No inbox has a JDBC transaction on this thread; set the queue's inbox, or under JTA use the datasource");
        }
        return handover.connection;
    }
}
