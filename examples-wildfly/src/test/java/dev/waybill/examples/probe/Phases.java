package dev.waybill.examples.probe;

import dev.waybill.EventPattern;
import dev.waybill.MessageClient;
import dev.waybill.MessagingException;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Event;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.event.TransactionPhase;
import jakarta.enterprise.inject.spi.EventMetadata;
import jakarta.inject.Inject;
import jakarta.inject.Named;
import jakarta.transaction.UserTransaction;

/** Publishes from an observer of each transaction phase, through an outbox and without. */
@Named
@ApplicationScoped
public class Phases implements Scenario {
    public record Placed(String outcome) {}

    @MessageClient
    public interface Events {
        @EventPattern("phases.stored")
        void stored(String what);

        @EventPattern("phases.direct")
        void direct(String what);
    }

    @Inject
    Events events;

    @Inject
    Event<Placed> placed;

    @Inject
    UserTransaction transaction;

    @Override
    public Object run(String outcome) throws Exception {
        transaction.begin();
        if (outcome.equals("marked")) {
            transaction.setRollbackOnly();
        }
        placed.fire(new Placed(outcome));
        if (outcome.equals("commit")) {
            transaction.commit();
        } else {
            transaction.rollback();
        }
        publish("end", new Placed(outcome));
        return "";
    }

    void inProgress(@Observes Placed order) {
        publishInside("in-progress", order);
    }

    void beforeCompletion(@Observes(during = TransactionPhase.BEFORE_COMPLETION) Placed order) {
        publishInside("before-completion", order);
    }

    void afterSuccess(@Observes(during = TransactionPhase.AFTER_SUCCESS) Placed order) {
        publish("after-success", order);
    }

    void afterFailure(@Observes(during = TransactionPhase.AFTER_FAILURE) Placed order, EventMetadata metadata) {
        publish(metadata.getType() == Placed.class ? "after-failure" : "no metadata", order);
    }

    void afterCompletion(@Observes(during = TransactionPhase.AFTER_COMPLETION) Placed order) {
        publish("after-completion", order);
    }

    private void publishInside(String phase, Placed order) {
        try {
            publish(phase, order);
        } catch (MessagingException e) {
            Notes.note("refused-" + order.outcome() + " " + phase);
        }
    }

    private void publish(String phase, Placed order) {
        events.stored(order.outcome() + " " + phase);
        events.direct(order.outcome() + " " + phase);
    }

    @EventPattern("phases.stored")
    void stored(String what) {
        Notes.note("stored-" + what);
    }

    @EventPattern("phases.direct")
    void direct(String what) {
        Notes.note("direct-" + what);
    }
}
