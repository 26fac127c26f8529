package dev.waybill.internal.dispatch;

import static java.util.Objects.requireNonNull;

import dev.waybill.Outbox;
import dev.waybill.internal.connection.ReconnectingTransport;
import dev.waybill.internal.transaction.JtaConnections;
import dev.waybill.internal.transaction.ManagedTransactions;
import dev.waybill.internal.transaction.Transactions;
import dev.waybill.spi.TransactionalStore;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.logging.Handler;

/** Commits a message's id together with its handler's writes, and skips a message whose id is already stored. */
public final class InboxTransaction implements Deduplicator {
    private final String group;
    private final Duration retention;
    private final ReconnectingTransport database;
    private final Transactions transactions;
    private final JtaConnections jta = new JtaConnections();

    public InboxTransaction(
            String group, Duration retention, ReconnectingTransport database, Transactions transactions) {
        this.group = group;
        this.retention = retention;
        this.database = database;
        this.transactions = transactions;
    }

    @Override
    public boolean needsIds() {
        return true;
    }

    @Override
    public void run(List<? extends ReceivedMessage> messages, Handler handler) throws Exception {
        TransactionalStore store = database.transport().store();
        ManagedTransactions managed = transactions.managed();
        if (managed.available()) {
            managed.run(() -> {
                List<ReceivedMessage> fresh;
                try (Connection connection = jta.open(store)) {
                    fresh = remember(store, connection, messages);
                }
                if (!fresh.isEmpty()) {
                    handler.handle(fresh);
                    try (Connection connection = jta.open(store)) {
                        Transactions.checkNotAborted(connection);
                    }
                }
            });
            return;
        }
        try (Connection connection = store.connection()) {
            connection.setAutoCommit(false);
            try (Outbox.Joined transaction =
                    transactions.join(connection, database.plan().name())) {
                List<ReceivedMessage> fresh = remember(store, connection, messages);
                if (!fresh.isEmpty()) {
                    handler.handle(fresh);
                }
                transaction.commit();
            } catch (Exception | Error e) {
                rollBack(connection, e);
                throw e;
            }
        }
    }

    private List<ReceivedMessage> remember(
            TransactionalStore store, Connection connection, List<? extends ReceivedMessage> messages)
            throws SQLException {
        List<ReceivedMessage> fresh = new ArrayList<>();
        for (ReceivedMessage message : messages) {
            if (store.remember(connection, group, message.pattern(), requireNonNull(message.id()), retention)) {
                fresh.add(message);
            }
        }
        return fresh;
    }

    private static void rollBack(Connection connection, Throwable cause) {
        try {
            connection.rollback();
        } catch (SQLException alsoFailed) {
            cause.addSuppressed(alsoFailed);
        }
    }
}
