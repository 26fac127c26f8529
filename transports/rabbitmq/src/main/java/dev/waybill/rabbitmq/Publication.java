package dev.waybill.rabbitmq;

import static java.util.Objects.requireNonNullElse;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Return;
import dev.waybill.InvalidMessageException;
import dev.waybill.spi.Outgoing;
import dev.waybill.spi.Wire;
import java.io.IOException;
import java.util.Collections;
import java.util.Map;
import java.util.Objects;

/** A message as it goes onto the wire. */
@SuppressWarnings("ArrayRecordComponent") // Never compared, and a copy of the body would cost every message.
record Publication(String exchange, String routingKey, boolean mandatory, BasicProperties properties, byte[] body) {
    /** The {@code type} property of every reply. */
    static final String REPLY_TYPE = "waybill-reply";

    static final int PERSISTENT = 2;
    /** Room that a new message leaves in its frame for the headers of a retry or a death. */
    private static final int HEADROOM = 2048;
    /** The two lengths and the type letter of one header. */
    private static final int HEADER_OVERHEAD = 6;
    /** An upper bound of the bytes that a new message's properties take. */
    private static final int PROPERTIES_BOUND = 1024;

    /** Throws {@link InvalidMessageException} for what the broker would answer by closing the channel or connection. */
    static Publication of(Outgoing message, String ownExchange, int frameMax) {
        String named = requireNonNullElse(message.exchange(), ownExchange);
        String exchange = named.equals(Names.DEFAULT_EXCHANGE) ? "" : named;
        BasicProperties.Builder builder = new BasicProperties.Builder()
                .messageId(shortText("id", message.id()))
                .headers(message.headers().isEmpty() ? null : Collections.unmodifiableMap(message.headers()));
        String contentType = message.contentType();
        if (contentType != null) {
            builder.contentType(shortText("content type", contentType));
        }
        Publication publication = switch (message.kind()) {
            case EVENT ->
                new Publication(
                        exchange,
                        message.routingKey(),
                        message.requiresConsumer(),
                        builder.deliveryMode(PERSISTENT).build(),
                        message.body());
            case REQUEST ->
                new Publication(
                        exchange,
                        message.routingKey(),
                        true,
                        builder.deliveryMode(PERSISTENT)
                                .correlationId(message.id())
                                .replyTo(Names.DIRECT_REPLY_TO)
                                .expiration(Long.toString(Topology.ttl(message.timeLeft())))
                                .build(),
                        message.body());
            case REPLY ->
                new Publication(
                        "",
                        message.replyTo().address(),
                        false,
                        builder.type(REPLY_TYPE)
                                .correlationId(message.replyTo().correlationId())
                                .build(),
                        message.body());
        };
        checkHeaders(message.headers(), publication.properties(), frameMax - HEADROOM);
        return publication;
    }

    /** The size of the frame that carries the properties, or the largest int if they cannot be encoded. */
    static int frameSize(BasicProperties properties) {
        try {
            return properties.toFrame(0, 0).size();
        } catch (IOException | IllegalArgumentException unencodable) {
            return Integer.MAX_VALUE;
        }
    }

    void writeTo(Channel channel) throws IOException {
        channel.basicPublish(exchange, routingKey, mandatory, properties, body);
    }

    /** Whether the returned message could be this one. A return has no sequence number to prove it. */
    boolean matches(Return returned) {
        return mandatory
                && routingKey.equals(returned.getRoutingKey())
                && exchange.equals(returned.getExchange())
                && Objects.equals(
                        properties.getMessageId(), returned.getProperties().getMessageId());
    }

    private static void checkHeaders(Map<String, String> headers, BasicProperties properties, int limit) {
        for (String name : headers.keySet()) {
            if (ControlHeaders.includes(shortText("header name", name))) {
                throw new InvalidMessageException("The header '" + name + "' is RabbitMQ's own. Use another name");
            }
        }
        long bound = PROPERTIES_BOUND + Wire.encodedSizeBound(headers, HEADER_OVERHEAD);
        // The exact size costs an extra encoding, so it is computed only near the limit.
        if (bound > limit && frameSize(properties) > limit) {
            throw new InvalidMessageException("The headers take " + frameSize(properties)
                    + " bytes, and RabbitMQ has room for " + limit + ". Move large values into the payload");
        }
    }

    private static String shortText(String what, String text) {
        if (!Names.fits(text)) {
            throw new InvalidMessageException("The " + what + " is longer than the 255 bytes that RabbitMQ allows");
        }
        return text;
    }
}
