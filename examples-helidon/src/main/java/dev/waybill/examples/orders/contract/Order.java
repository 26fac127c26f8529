package dev.waybill.examples.orders.contract;

import java.util.UUID;

/** An order, and the answer to {@code order.get}. */
public record Order(UUID id, String sku, int quantity, Status status) {
    /** An order is placed over HTTP, and reserved once its event is handled. */
    public enum Status {
        PLACED,
        RESERVED
    }
}
