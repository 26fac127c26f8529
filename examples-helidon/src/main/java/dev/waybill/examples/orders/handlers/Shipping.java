package dev.waybill.examples.orders.handlers;

import dev.waybill.EventPattern;
import dev.waybill.MessageContext;
import dev.waybill.examples.orders.contract.OrderId;
import dev.waybill.examples.orders.journal.Journal;
import jakarta.enterprise.context.ApplicationScoped;

/** Ships reserved orders. Its queue has {@code autostart=false}, so events wait there until someone drains it. */
@ApplicationScoped
class Shipping {
    @EventPattern("orders.reserved")
    void ship(MessageContext<OrderId> message, Journal journal) {
        journal.add(message, "put on the van");
    }
}
