package dev.waybill.examples.probe;

import dev.waybill.EventPattern;
import dev.waybill.HandlerFailed;
import dev.waybill.MessageContext;
import dev.waybill.MessagePattern;
import jakarta.annotation.PreDestroy;
import jakarta.annotation.Resource;
import jakarta.enterprise.concurrent.ManageableThread;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import jakarta.transaction.Synchronization;
import jakarta.transaction.TransactionSynchronizationRegistry;
import jakarta.transaction.Transactional;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ServiceLoader;
import javax.naming.InitialContext;
import javax.naming.NamingException;
import javax.sql.DataSource;

@ApplicationScoped
public class ProbeHandlers {
    @Resource(lookup = "java:jboss/datasources/ExampleDS")
    DataSource database;

    @Inject
    TransactionSynchronizationRegistry transaction;

    @Inject
    ProbeClient client;

    @MessagePattern("probe.surroundings")
    @SuppressWarnings("BanJNDI") // The names are constants.
    String surroundings() throws NamingException {
        Thread thread = Thread.currentThread();
        return "managed=" + (thread instanceof ManageableThread)
                + " module=" + InitialContext.doLookup("java:module/ModuleName")
                + " comp=" + (InitialContext.doLookup("java:comp/BeanManager") != null)
                + " loader=" + getClass().getClassLoader().equals(thread.getContextClassLoader())
                + " services=" + ServiceLoader.load(Greeter.class).stream().count();
    }

    @Transactional
    @EventPattern("probe.job")
    void job(MessageContext<ProbeClient.Job> message) throws Exception {
        ProbeClient.Job job = message.payload();
        Notes.note("began " + job.number());
        if (job.kind().equals("slow")) {
            Thread.sleep(700);
        }
        if (job.kind().equals("commit-fails")) {
            client.echo(message.attempt());
        }
        int rows = insert(message.id());
        transaction.registerInterposedSynchronization(new Synchronization() {
            @Override
            public void beforeCompletion() {
                if (job.kind().equals("commit-fails") && message.attempt() == 1) {
                    throw new IllegalStateException("failing the commit on purpose");
                }
            }

            @Override
            public void afterCompletion(int status) {
                String outcome = status == jakarta.transaction.Status.STATUS_COMMITTED ? "committed " : "rolled-back ";
                Notes.note(outcome + job.number() + " attempt=" + message.attempt() + " rows=" + rows);
            }
        });
        if (job.kind().equals("rollback-only") && message.attempt() == 1) {
            transaction.setRollbackOnly();
        }
    }

    @EventPattern("probe.echo")
    void echo(int attempt) {
        Notes.note("echo " + attempt);
    }

    void failed(@Observes HandlerFailed event) {
        Notes.note("failed " + event.cause());
    }

    /** Returns how many rows the message now has. */
    private int insert(String id) throws SQLException {
        try (Connection connection = database.getConnection();
                PreparedStatement insert = connection.prepareStatement("insert into probe values (?)");
                PreparedStatement count = connection.prepareStatement("select count(*) from probe where id = ?")) {
            insert.setString(1, id);
            insert.execute();
            count.setString(1, id);
            try (ResultSet rows = count.executeQuery()) {
                rows.next();
                return rows.getInt(1);
            }
        }
    }

    @PreDestroy
    void destroyed() {
        Notes.note("destroyed");
    }
}
