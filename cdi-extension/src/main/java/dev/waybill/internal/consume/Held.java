package dev.waybill.internal.consume;

import dev.waybill.internal.dispatch.Received;
import dev.waybill.internal.threads.Line;
import dev.waybill.spi.Delivery;
import org.jspecify.annotations.Nullable;

/** A message between its read and its settlement. */
final class Held extends Received {
    final Holdings holdings;
    /** When its lease was last taken or renewed. Guarded by its holdings. */
    long leasedAt;

    /** Guarded by its holdings. */
    Line.@Nullable Place<Held> place;

    volatile boolean leaseLost;

    Held(Delivery delivery, long now, Holdings holdings) {
        super(delivery, now);
        this.holdings = holdings;
        this.leasedAt = now;
    }
}
