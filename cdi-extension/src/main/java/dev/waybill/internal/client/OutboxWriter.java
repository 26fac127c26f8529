package dev.waybill.internal.client;

import dev.waybill.MessagingException;
import dev.waybill.TransportUnavailableException;
import dev.waybill.internal.connection.ReconnectingTransport;
import dev.waybill.internal.transaction.Enlistment;
import dev.waybill.internal.transaction.JtaConnections;
import dev.waybill.internal.transaction.Transactions;
import dev.waybill.spi.Outgoing;
import dev.waybill.spi.QueueSpec;
import dev.waybill.spi.TransactionalStore;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** Writes one pattern's events to its outbox, in the caller's transaction if there is one. */
final class OutboxWriter {
    private final QueueSpec queue;
    private final ReconnectingTransport database;
    private final Clients.Context context;
    private final JtaConnections jta = new JtaConnections();

    OutboxWriter(QueueSpec queue, ReconnectingTransport database, Clients.Context context) {
        this.queue = queue;
        this.database = database;
        this.context = context;
    }

    void write(Outgoing event) {
        Transactions transactions = context.transactions();
        if (transactions.handover() != null || !transactions.managed().hasEnded()) {
            write(event, transactions.current());
            return;
        }
        // A JTA datasource gives no connection to a thread whose transaction has ended, and JTA has no portable way to
        // suspend one.
        try {
            CompletableFuture.runAsync(() -> write(event, null), context.background())
                    .join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }

    private void write(Outgoing event, @Nullable Enlistment transaction) {
        database.open();
        TransactionalStore store = database.transport().store();
        Runnable committed = () -> {
            store.wake(queue);
            context.onConfirm().accept(event.pattern());
            context.onConfirm().accept(queue.pattern());
        };
        try {
            append(store, event, transaction != null);
            if (transaction == null) {
                committed.run();
            } else {
                transaction.afterCommit(this, committed);
            }
        } catch (SQLException e) {
            // The driver's message may quote the row, so it stays in the cause, which Waybill logs without messages.
            throw new TransportUnavailableException(
                    "'" + event.pattern() + "' was not written to the outbox (SQL state " + e.getSQLState() + ")", e);
        }
    }

    private void append(TransactionalStore store, Outgoing event, boolean inTransaction) throws SQLException {
        Transactions.Handover handover = context.transactions().handover();
        if (handover != null) {
            if (handover.database() != null && !database.plan().name().equals(handover.database())) {
                throw new MessagingException("The outbox of '" + event.pattern() + "' is on the " + database.plan()
                        + ", and this handler's inbox on '" + handover.database()
                        + "'; without JTA, name one transport for both");
            }
            store.append(handover.connection(), queue, event);
        } else if (inTransaction) {
            try (Connection connection = jta.open(store)) {
                store.append(connection, queue, event);
            }
        } else {
            store.appendAndCommit(queue, event);
        }
    }
}
