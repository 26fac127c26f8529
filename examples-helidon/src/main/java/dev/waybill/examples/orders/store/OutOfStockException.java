package dev.waybill.examples.orders.store;

/** The warehouse has too few of a product for now. */
public final class OutOfStockException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    OutOfStockException(String sku) {
        super(sku + " is out of stock");
    }
}
