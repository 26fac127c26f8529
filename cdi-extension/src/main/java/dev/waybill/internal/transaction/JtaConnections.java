package dev.waybill.internal.transaction;

import dev.waybill.MessagingException;
import dev.waybill.spi.TransactionalStore;
import java.sql.Connection;
import java.sql.SQLException;

/** Gives one database's connections for the calling thread's JTA transaction. */
public final class JtaConnections {
    private volatile boolean proven;

    /**
     * JDBC cannot say whether a connection is enlisted. But only then do two in a row share one transaction of the
     * database, which the first call checks.
     */
    public Connection open(TransactionalStore store) throws SQLException {
        if (!proven && !isEnlisted(store)) {
            throw new MessagingException("The outbox or inbox cannot join the JTA transaction; "
                    + "give its transport a JTA datasource in place of a URL or a plain pool");
        }
        proven = true;
        return store.connection();
    }

    private static boolean isEnlisted(TransactionalStore store) throws SQLException {
        long first = transactionOfNext(store);
        return transactionOfNext(store) == first;
    }

    private static long transactionOfNext(TransactionalStore store) throws SQLException {
        try (Connection connection = store.connection()) {
            return store.transactionId(connection);
        }
    }
}
