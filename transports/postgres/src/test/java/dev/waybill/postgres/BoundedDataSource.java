package dev.waybill.postgres;

import static dev.waybill.postgres.JtaDataSource.REGISTRY;

import jakarta.transaction.Synchronization;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import org.postgresql.ds.PGSimpleDataSource;

/** A server's JTA pool: it has so many connections, a transaction keeps its own to the end, and others wait for ever. */
final class BoundedDataSource extends PGSimpleDataSource {
    private static final long serialVersionUID = 1L;

    private final JtaDataSource.Enlisting source;
    private final Semaphore free;

    BoundedDataSource(String url, int size) {
        source = new JtaDataSource.Enlisting(url);
        free = new Semaphore(size, true);
    }

    @Override
    public Connection getConnection() throws SQLException {
        if (REGISTRY.getTransactionKey() == null) {
            acquire();
            return releasedByClose(source.getConnection());
        }
        if (REGISTRY.getResource(this) == null) {
            acquire();
            REGISTRY.putResource(this, true);
            REGISTRY.registerInterposedSynchronization(new Synchronization() {
                @Override
                public void beforeCompletion() {}

                @Override
                public void afterCompletion(int status) {
                    free.release();
                }
            });
        }
        return source.getConnection();
    }

    private void acquire() throws SQLException {
        try {
            free.acquire();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new SQLException(e);
        }
    }

    private Connection releasedByClose(Connection connection) {
        AtomicBoolean closed = new AtomicBoolean();
        return (Connection) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {Connection.class}, (proxy, method, arguments) -> {
                    if (method.getName().equals("close") && !closed.getAndSet(true)) {
                        free.release();
                    }
                    try {
                        return method.getName().equals("equals")
                                ? proxy == arguments[0]
                                : method.invoke(connection, arguments);
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                });
    }
}
