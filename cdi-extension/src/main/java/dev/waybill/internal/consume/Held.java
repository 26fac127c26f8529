package dev.waybill.internal.consume;

import dev.waybill.internal.dispatch.Received;
import dev.waybill.spi.Delivery;

/** A message between its read and its settlement. */
final class Held extends Received {
    final Holdings holdings;
    /** When its lease was last taken or renewed. Guarded by its holdings. */
    long leasedAt;

    volatile boolean leaseLost;

    Held(Delivery delivery, long now, Holdings holdings) {
        super(delivery, now);
        this.holdings = holdings;
        this.leasedAt = now;
    }
}
