package dev.waybill.examples.orders.journal;

import dev.waybill.DeliveryChain;
import dev.waybill.DeliveryMiddleware;
import jakarta.annotation.Priority;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;

/** Notes each delivery. Having a priority puts this middleware around every handler. */
@ApplicationScoped
@Priority(100)
class Arrivals implements DeliveryMiddleware {
    private final Journal journal;

    @Inject
    Arrivals(Journal journal) {
        this.journal = journal;
    }

    @Override
    public void around(DeliveryChain chain) throws Exception {
        journal.add(chain.message(), "arrived as version " + chain.message().version());
        chain.proceed();
    }
}
