package dev.waybill.spi;

import dev.waybill.InvalidMessageException;
import dev.waybill.MessagingException;
import dev.waybill.NoRouteException;
import dev.waybill.TransportUnavailableException;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A message to send, and the way to report its fate. Only the first report counts, and none blocks. */
public interface Outgoing {
    /** What a message is. */
    enum Kind {
        EVENT,
        REQUEST,
        REPLY
    }

    /** What this one is. */
    Kind kind();

    /** Where it goes: its topic, or without one its pattern. For a reply, the pattern of its request. */
    String pattern();

    /** The exchange that its client names, or null for the transport's own. See {@link TransportFactory#hasExchanges()}. */
    default @Nullable String exchange() {
        return null;
    }

    /** The routing key that its client names, or else the pattern. */
    default String routingKey() {
        return pattern();
    }

    /** The value of {@link Wire#ID}, which is also the correlation id of a request. */
    String id();

    /** The value of {@link Wire#CONTENT_TYPE}. Null for a reply with no value. */
    @Nullable
    String contentType();

    /** Every other header, Waybill's own included. Names are ASCII tokens; values are any text. */
    Map<String, String> headers();

    /** The body, not copied. */
    byte[] body();

    /** Whether a message that no queue takes fails with {@link NoRouteException}. Never true of a reply. */
    boolean requiresConsumer();

    /** How much longer the sender waits; at least a millisecond. A request may expire at the broker after that. */
    Duration timeLeft();

    /** Where a reply goes. Only for {@link Kind#REPLY}. */
    ReplyAddress replyTo();

    /** The broker has stored the event, or the request or reply has been written. */
    void confirm();

    /**
     * It was not sent, or its fate is unknown: {@link NoRouteException}; {@link InvalidMessageException} if the broker can
     * never take it; else {@link TransportUnavailableException}, also for a full queue.
     */
    void fail(MessagingException failure);

    /**
     * It is certain that none of it was written, because the connection has ended. The core keeps it for the next one.
     * Report the loss first, and hand messages back in their order.
     */
    default void handBack(MessagingException reason) {
        fail(reason);
    }
}
