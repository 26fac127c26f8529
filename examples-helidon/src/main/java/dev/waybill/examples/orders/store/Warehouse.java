package dev.waybill.examples.orders.store;

import jakarta.enterprise.context.ApplicationScoped;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/** The stock, in memory. It opens with teapots, and sold out of kettles. */
@ApplicationScoped
public class Warehouse {
    private final Map<String, Integer> stock = new HashMap<>(Map.of("teapot", 1000, "kettle", 0));
    private final Set<UUID> served = new HashSet<>();

    /** Sets how many are on the shelf, and lists the product if it is new. */
    public synchronized void stock(String sku, int quantity) {
        stock.put(sku, quantity);
    }

    /** Whether the product is listed, in stock or not. */
    public synchronized boolean sells(String sku) {
        return stock.containsKey(sku);
    }

    /**
     * Takes stock for an order. Events arrive at least once, so a second call for the same order takes nothing.
     *
     * @throws OutOfStockException if there are too few
     */
    public synchronized void reserve(UUID orderId, String sku, int quantity) {
        if (served.contains(orderId)) {
            return;
        }
        int available = stock.getOrDefault(sku, 0);
        if (available < quantity) {
            throw new OutOfStockException(sku);
        }
        stock.put(sku, available - quantity);
        served.add(orderId);
    }
}
