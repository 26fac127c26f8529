package dev.waybill.examples.orders.handlers;

import dev.waybill.Guard;
import dev.waybill.MessageContext;
import dev.waybill.MessagePattern;
import dev.waybill.examples.orders.contract.Order;
import dev.waybill.examples.orders.contract.OrderId;
import dev.waybill.examples.orders.journal.Journal;
import dev.waybill.examples.orders.security.ApiKeyGuard;
import dev.waybill.examples.orders.store.OrderBook;
import jakarta.enterprise.context.ApplicationScoped;
import java.util.Optional;

/** Answers other services' questions about orders. */
@ApplicationScoped
@Guard(ApiKeyGuard.class)
class OrderQueries {
    /** Parameters after the message are injected, as in an observer method. */
    @MessagePattern("order.get")
    Optional<Order> get(MessageContext<OrderId> request, OrderBook orders, Journal journal) {
        Optional<Order> order = orders.find(request.payload().id());
        journal.add(request, order.isPresent() ? "answered with the order" : "answered that there is no such order");
        return order;
    }
}
