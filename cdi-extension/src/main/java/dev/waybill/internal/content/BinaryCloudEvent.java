package dev.waybill.internal.content;

import dev.waybill.Headers;
import dev.waybill.spi.CloudEventsBinding;
import dev.waybill.spi.Wire;
import dev.waybill.spi.WireMessage;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The attributes of a CloudEvent in binary mode, where they are the message's headers. */
public final class BinaryCloudEvent {
    /** What each attribute's name starts with for the application, whatever the broker's binding says. */
    public static final String PREFIX = "ce-";

    static final String DATA_CONTENT_TYPE = PREFIX + "datacontenttype";

    private static final String AMQP_PREFIX = "cloudEvents_";
    // A bridge between brokers keeps the names that it got, so each is read everywhere. The last is Kafka's.
    private static final List<String> PREFIXES = List.of(PREFIX, AMQP_PREFIX, "cloudEvents:", "ce_");

    private BinaryCloudEvent() {}

    /** What each attribute's name starts with on the wire. */
    public static String prefix(CloudEventsBinding binding) {
        return binding == CloudEventsBinding.AMQP ? AMQP_PREFIX : PREFIX;
    }

    public static boolean isAttribute(String header) {
        return header.regionMatches(true, 0, PREFIX, 0, PREFIX.length());
    }

    /** The attributes as {@code ce-*} headers; none if the message is no CloudEvent. */
    public static Headers read(WireMessage message, CloudEventsBinding binding) {
        for (String prefix : PREFIXES) {
            if (message.header(prefix + "specversion") != null) {
                Map<String, String> attributes = new HashMap<>();
                message.headers().asMap().forEach((name, value) -> {
                    if (name.regionMatches(true, 0, prefix, 0, prefix.length())) {
                        attributes.put(
                                PREFIX + name.substring(prefix.length()),
                                binding == CloudEventsBinding.NATS ? PercentEncoding.decode(value) : value);
                    }
                });
                String type = message.header(Wire.CONTENT_TYPE);
                if (type != null) {
                    attributes.putIfAbsent(DATA_CONTENT_TYPE, type);
                }
                return Headers.of(attributes);
            }
        }
        return Headers.empty();
    }

    static void write(
            Map<String, String> attributes, String mediaType, CloudEventsBinding binding, Map<String, String> headers) {
        String prefix = prefix(binding);
        boolean nats = binding == CloudEventsBinding.NATS;
        attributes.forEach((name, value) -> headers.put(prefix + name, nats ? PercentEncoding.encode(value) : value));
        if (nats) {
            headers.put(DATA_CONTENT_TYPE, mediaType);
        }
    }
}
