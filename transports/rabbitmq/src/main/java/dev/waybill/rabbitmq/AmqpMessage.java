package dev.waybill.rabbitmq;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.LongString;
import dev.waybill.Headers;
import dev.waybill.spi.QueueSpec;
import dev.waybill.spi.Wire;
import dev.waybill.spi.WireMessage;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** An AMQP message as text headers and a body. Nothing is converted until it is asked for. */
class AmqpMessage implements WireMessage {
    private final BasicProperties properties;
    private final byte[] body;
    private final @Nullable String routedPattern;

    /** {@code routedPattern} is the routing key where that stands for the pattern, which then outranks the header. */
    AmqpMessage(BasicProperties properties, byte[] body, @Nullable String routedPattern) {
        this.properties = properties;
        this.body = body;
        this.routedPattern = routedPattern;
    }

    /** On an adopted queue the routing key is the pattern, unless it is the queue's topic, or the message was sent straight to the queue. */
    static @Nullable String routedPattern(QueueSpec queue, String exchange, String routingKey) {
        return queue.address() == null
                        || (queue.topic() && queue.pattern().equals(routingKey))
                        || exchange.isEmpty()
                        || routingKey.isEmpty()
                ? null
                : routingKey;
    }

    final BasicProperties properties() {
        return properties;
    }

    final Map<String, Object> table() {
        return requireNonNullElse(properties.getHeaders(), Map.of());
    }

    final @Nullable String routedPattern() {
        return routedPattern;
    }

    @Override
    public byte[] body() {
        return body;
    }

    @Override
    public final int headerCount() {
        return table().size();
    }

    @Override
    public final long headerBytes() {
        long bytes = size(Wire.ID, properties.getMessageId())
                + size(Wire.CONTENT_TYPE, properties.getContentType())
                + size(Wire.CONTENT_ENCODING, properties.getContentEncoding())
                + size(Wire.CORRELATION_ID, properties.getCorrelationId())
                + size(Wire.PATTERN, routedPattern);
        for (Map.Entry<String, Object> entry : table().entrySet()) {
            if (!ControlHeaders.includes(entry.getKey())) {
                bytes += size(entry.getKey(), entry.getValue());
            }
        }
        return bytes;
    }

    @Override
    public final @Nullable String header(String name) {
        String field = field(name);
        if (field != null) {
            return field;
        }
        Map<String, Object> table = table();
        Object exact = table.get(name);
        if (exact != null) {
            return ControlHeaders.includes(name) ? null : text(exact);
        }
        for (Map.Entry<String, Object> entry : table.entrySet()) {
            if (entry.getKey().equalsIgnoreCase(name) && isShown(entry)) {
                return text(entry.getValue());
            }
        }
        return null;
    }

    @Override
    public final Headers headers() {
        Map<String, String> all = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        for (Map.Entry<String, Object> entry : table().entrySet()) {
            if (isShown(entry)) {
                all.putIfAbsent(entry.getKey(), text(entry.getValue()));
            }
        }
        for (String name :
                List.of(Wire.ID, Wire.CONTENT_TYPE, Wire.CONTENT_ENCODING, Wire.CORRELATION_ID, Wire.PATTERN)) {
            String field = field(name);
            if (field != null) {
                all.put(name, field);
            }
        }
        return Headers.of(all);
    }

    private @Nullable String field(String name) {
        if (Wire.CONTENT_TYPE.equalsIgnoreCase(name)) {
            return properties.getContentType();
        }
        if (Wire.ID.equalsIgnoreCase(name)) {
            return properties.getMessageId();
        }
        if (Wire.CONTENT_ENCODING.equalsIgnoreCase(name)) {
            return properties.getContentEncoding();
        }
        if (Wire.CORRELATION_ID.equalsIgnoreCase(name)) {
            return properties.getCorrelationId();
        }
        return Wire.PATTERN.equalsIgnoreCase(name) ? routedPattern : null;
    }

    private static boolean isShown(Map.Entry<String, Object> header) {
        return header.getValue() != null && !ControlHeaders.includes(header.getKey());
    }

    private static long size(String name, @Nullable Object value) {
        if (value == null) {
            return 0;
        }
        if (value instanceof LongString string) {
            return name.length() + string.length();
        }
        return (long) name.length()
                + (value instanceof byte[] bytes ? bytes.length : text(value).length());
    }

    /** Equal values give equal text at every depth, since the key of a dead letter can depend on it. */
    private static String text(@Nullable Object value) {
        if (value instanceof List<?> list) {
            return list.stream().map(AmqpMessage::text).collect(joining(", ", "[", "]"));
        }
        if (value instanceof Map<?, ?> map) {
            return map.entrySet().stream()
                    .map(entry -> entry.getKey() + "=" + text(entry.getValue()))
                    .sorted()
                    .collect(joining(", ", "{", "}"));
        }
        if (value instanceof byte[] bytes) {
            return new String(bytes, UTF_8);
        }
        return value instanceof Date date ? date.toInstant().toString() : String.valueOf(value);
    }
}
