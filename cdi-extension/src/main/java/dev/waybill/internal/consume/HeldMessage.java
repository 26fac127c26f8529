package dev.waybill.internal.consume;

import dev.waybill.internal.dispatch.ReceivedMessage;
import dev.waybill.internal.threads.NodeList;
import dev.waybill.spi.Delivery;
import org.jspecify.annotations.Nullable;

/** A message between its read and its settlement. */
final class HeldMessage extends ReceivedMessage {
    final UnsettledMessages holder;

    /** When its lease was last taken or renewed. Guarded by its holder, like the next two. */
    long leasedAt;

    NodeList.@Nullable Node<HeldMessage> node;

    /** What a pushed request counts for against {@code max-buffered}. The window bounds the messages that are read. */
    long pushedBytes;

    volatile boolean leaseLost;

    HeldMessage(Delivery delivery, long now, UnsettledMessages holder) {
        super(delivery, now);
        this.holder = holder;
        this.leasedAt = now;
    }
}
