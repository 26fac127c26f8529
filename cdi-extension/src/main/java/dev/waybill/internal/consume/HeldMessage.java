package dev.waybill.internal.consume;

import dev.waybill.internal.dispatch.ReceivedMessage;
import dev.waybill.internal.threads.NodeList;
import dev.waybill.spi.Delivery;
import org.jspecify.annotations.Nullable;

/** A message between its read and its settlement. */
final class HeldMessage extends ReceivedMessage {
    final UnsettledMessages holdings;
    /** When its lease was last taken or renewed. Guarded by its holdings. */
    long leasedAt;

    /** Guarded by its holdings. */
    NodeList.@Nullable Node<HeldMessage> node;

    volatile boolean leaseLost;

    HeldMessage(Delivery delivery, long now, UnsettledMessages holdings) {
        super(delivery, now);
        this.holdings = holdings;
        this.leasedAt = now;
    }
}
