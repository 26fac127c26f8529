package dev.waybill.internal.consume;

import dev.waybill.internal.dispatch.ReceivedMessage;
import dev.waybill.internal.threads.NodeList;
import dev.waybill.spi.Delivery;
import java.util.OptionalLong;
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

    /** Its place in the order of arrival, and the line that it is in. Guarded by the pool of a {@link KeyedScheduler}. */
    long place;

    KeyedScheduler.@Nullable Line line;

    /** What it keeps its order with. */
    Object orderKey = "";

    /** Whether it may have caused crashes, and so runs alone. */
    boolean suspect;

    /** When it runs again, if its last outcome was a retry in place. */
    OptionalLong retryAt = OptionalLong.empty();

    /** Set if something waits for the broker to have its outcome. */
    @Nullable
    Runnable afterSettlement;

    HeldMessage(Delivery delivery, long now, UnsettledMessages holder) {
        super(delivery, now);
        this.holder = holder;
        this.leasedAt = now;
    }
}
