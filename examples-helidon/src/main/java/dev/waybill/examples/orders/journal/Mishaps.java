package dev.waybill.examples.orders.journal;

import dev.waybill.DeadLettered;
import dev.waybill.HandlerFailed;
import dev.waybill.InvalidPayload;
import dev.waybill.Settlement;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;

/** Notes what goes wrong, which Waybill reports as ordinary CDI events. */
@ApplicationScoped
class Mishaps {
    void failed(@Observes HandlerFailed event, Journal journal) {
        String next = event.settlement() instanceof Settlement.Retry retry
                ? "; retry in " + retry.delay().toMillis() + " ms"
                : "";
        journal.add(event.message(), "failed: " + event.cause().getMessage() + next);
    }

    void invalid(@Observes InvalidPayload event, Journal journal) {
        journal.add(event.message(), "rejected: " + event.cause().getMessage());
    }

    void dead(@Observes DeadLettered event, Journal journal) {
        journal.add(event.message(), "kept as a dead letter: " + event.reason());
    }
}
