package dev.waybill.examples.probe;

import dev.waybill.EventPattern;
import dev.waybill.MessageClient;
import dev.waybill.MessageContext;
import jakarta.annotation.Priority;
import jakarta.annotation.Resource;
import jakarta.enterprise.concurrent.ManagedExecutorService;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.context.Dependent;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.event.Startup;
import javax.sql.DataSource;

/** Has an event waiting before the application has started. */
@ApplicationScoped
public class Early {
    @MessageClient
    public interface Events {
        @EventPattern("early")
        void send(int number);
    }

    @Dependent
    public static class Sender {
        void start(@Observes Startup event, Events events) {
            events.send(1);
        }

        /** Keeps the application starting for long enough that a handler could run. */
        void linger(@Observes @Priority(Integer.MAX_VALUE - 1) Startup event) throws InterruptedException {
            Thread.sleep(1000);
        }
    }

    @Resource(lookup = "java:comp/DefaultDataSource")
    DataSource database;

    @Resource
    ManagedExecutorService executor;

    @EventPattern("early")
    void handle(MessageContext<Integer> message) {
        Notes.note("early attempt=" + message.attempt() + " injected=" + (database != null && executor != null));
    }
}
