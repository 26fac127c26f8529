package dev.waybill.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.arjuna.ats.internal.jta.transaction.arjunacore.TransactionSynchronizationRegistryImple;
import dev.waybill.tck.broker.PostgresServer;
import jakarta.enterprise.context.Dependent;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Named;
import jakarta.transaction.Synchronization;
import jakarta.transaction.Transaction;
import jakarta.transaction.TransactionSynchronizationRegistry;
import jakarta.transaction.UserTransaction;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;
import javax.sql.XAConnection;
import org.postgresql.ds.PGSimpleDataSource;
import org.postgresql.xa.PGXADataSource;

/** Narayana, and a datasource that joins its transactions as a server's would. */
@Dependent
class JtaDataSource {
    static final TransactionSynchronizationRegistry REGISTRY = new TransactionSynchronizationRegistryImple();
    static final UserTransaction TRANSACTION = com.arjuna.ats.jta.UserTransaction.userTransaction();

    @Produces
    TransactionSynchronizationRegistry registry() {
        return REGISTRY;
    }

    @Produces
    UserTransaction transaction() {
        return TRANSACTION;
    }

    @Produces
    @Named("bank")
    DataSource dataSource(PostgresServer server) {
        return new Enlisting(server.url());
    }

    static final class Enlisting extends PGSimpleDataSource {
        private static final long serialVersionUID = 1L;

        Enlisting(String url) {
            setUrl(url);
        }

        @Override
        public Connection getConnection() throws SQLException {
            if (REGISTRY.getTransactionKey() == null) {
                return super.getConnection();
            }
            if (REGISTRY.getResource("connection") == null) {
                REGISTRY.putResource("connection", enlist());
            }
            return (Connection) REGISTRY.getResource("connection");
        }

        private Connection enlist() throws SQLException {
            PGXADataSource source = new PGXADataSource();
            source.setUrl(getUrl());
            source.setUser(getUser());
            XAConnection xa = source.getXAConnection();
            Connection connection = xa.getConnection();
            try {
                Transaction transaction = com.arjuna.ats.jta.TransactionManager.transactionManager()
                        .getTransaction();
                transaction.enlistResource(xa.getXAResource());
                transaction.registerSynchronization(new Synchronization() {
                    @Override
                    public void beforeCompletion() {}

                    @Override
                    public void afterCompletion(int status) {
                        assertThat(catchThrowable(xa::close)).isNull();
                    }
                });
            } catch (Exception e) {
                throw new SQLException(e);
            }
            return (Connection) Proxy.newProxyInstance(
                    getClass().getClassLoader(),
                    new Class<?>[] {Connection.class},
                    (proxy, method, arguments) ->
                            method.getName().equals("close") ? null : method.invoke(connection, arguments));
        }
    }
}
