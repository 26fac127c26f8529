package dev.waybill.examples.orders.store;

import dev.waybill.examples.orders.contract.Order;
import jakarta.enterprise.context.ApplicationScoped;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/** The orders, in memory, where a real service has a table. */
@ApplicationScoped
public class OrderBook {
    private final Map<UUID, Order> orders = new ConcurrentHashMap<>();

    /** Adds a new order. */
    public Order place(String sku, int quantity) {
        Order order = new Order(UUID.randomUUID(), sku, quantity, Order.Status.PLACED);
        orders.put(order.id(), order);
        return order;
    }

    /** The order as it is now. */
    public Optional<Order> find(UUID id) {
        return Optional.ofNullable(orders.get(id));
    }

    /** Does nothing for an unknown order: a broker's events outlive this process's memory. */
    public void markReserved(UUID id) {
        orders.computeIfPresent(
                id, (key, order) -> new Order(id, order.sku(), order.quantity(), Order.Status.RESERVED));
    }
}
