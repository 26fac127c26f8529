package dev.waybill.examples.orders.handlers;

import dev.waybill.EventPattern;
import dev.waybill.MessageContext;
import dev.waybill.PermanentFailure;
import dev.waybill.examples.orders.contract.OrderClient;
import dev.waybill.examples.orders.contract.OrderCreatedV1;
import dev.waybill.examples.orders.contract.OrderCreatedV2;
import dev.waybill.examples.orders.contract.OrderId;
import dev.waybill.examples.orders.journal.Journal;
import dev.waybill.examples.orders.store.OrderBook;
import dev.waybill.examples.orders.store.Warehouse;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.UUID;

/** Reserves stock for each new order, whichever version of the event announces it. */
@ApplicationScoped
class Fulfilment {
    private final Warehouse warehouse;
    private final OrderBook orders;
    private final OrderClient client;
    private final Journal journal;

    @Inject
    Fulfilment(Warehouse warehouse, OrderBook orders, OrderClient client, Journal journal) {
        this.warehouse = warehouse;
        this.orders = orders;
        this.client = client;
        this.journal = journal;
    }

    @EventPattern("orders.created")
    void createdV1(MessageContext<OrderCreatedV1> message) {
        OrderCreatedV1 event = message.payload();
        reserve(event.orderId(), event.sku(), 1);
        journal.add(message, "reserved 1 x " + event.sku() + ", since version 1 has no quantity");
    }

    @EventPattern(value = "orders.created", version = 2)
    void createdV2(MessageContext<OrderCreatedV2> message) {
        OrderCreatedV2 event = message.payload();
        reserve(event.orderId(), event.sku(), event.quantity());
        journal.add(message, "reserved " + event.quantity() + " x " + event.sku());
    }

    private void reserve(UUID orderId, String sku, int quantity) {
        if (!warehouse.sells(sku)) {
            // Waiting will not help, so skip the retries and keep the event as a dead letter.
            throw new PermanentFailure(sku + " is not in the catalogue");
        }
        // Any other exception, such as being out of stock, brings the event back after a delay.
        warehouse.reserve(orderId, sku, quantity);
        orders.markReserved(orderId);
        client.reserved(new OrderId(orderId), orderId);
    }
}
