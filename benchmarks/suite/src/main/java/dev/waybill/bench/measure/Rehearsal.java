package dev.waybill.bench.measure;

import java.util.function.BiConsumer;

/**
 * Runs a contender's decoding in process before it meets the broker. On few cores the compiler would otherwise still be
 * at work when a backlog has ended, and a backlog ten times as long takes minutes to fill.
 */
public final class Rehearsal {
    private static final int BYTES = 60_000_000;

    private Rehearsal() {}

    /** {@code handle} gets an order and its JSON. */
    public static void run(BiConsumer<Order, byte[]> handle) throws InterruptedException {
        Order order = Order.sample();
        byte[] json = Json.write(order);
        for (int round = 0; round < 2; round++) {
            for (int i = 0; i < BYTES / Math.max(200, json.length); i++) {
                handle.accept(order, json);
            }
            Thread.sleep(500);
        }
    }

    public static void decoding() throws InterruptedException {
        run((order, json) -> Json.read(json));
    }
}
