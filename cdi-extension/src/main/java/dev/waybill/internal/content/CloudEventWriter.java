package dev.waybill.internal.content;

import static java.util.Objects.requireNonNullElse;

import dev.waybill.InvalidMessageException;
import dev.waybill.internal.codec.ContentTypes;
import dev.waybill.internal.contract.Contract;
import dev.waybill.spi.CloudEventsBinding;
import dev.waybill.spi.Wire;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Turns one pattern's events into CloudEvents. */
public record CloudEventWriter(Mode mode, String source, CloudEventsBinding binding) {
    private static final Pattern ATTRIBUTE = Pattern.compile("[a-z0-9]+");

    /** The values of a client's {@code cloudevents} key. */
    public enum Mode {
        OFF,
        BINARY,
        STRUCTURED
    }

    /**
     * Returns the body to send. The sender's own {@code ce-*} headers become attributes, and take the place of the usual ones.
     *
     * @param headers changed to those to send
     * @param payload null if the event has none
     */
    public Body write(
            Contract contract, String id, Instant time, Map<String, String> headers, byte @Nullable [] payload) {
        Map<String, String> attributes = new LinkedHashMap<>();
        attributes.put("specversion", "1.0");
        attributes.put("id", id);
        attributes.put("source", source);
        attributes.put("type", contract.pattern());
        attributes.put("time", time.toString());
        String key = headers.get(Wire.KEY);
        if (key != null) {
            attributes.put("partitionkey", key);
        }
        for (String name : List.copyOf(headers.keySet())) {
            if (BinaryCloudEvent.isAttribute(name)) {
                attributes.put(attribute(name), headers.remove(name));
            }
        }
        if (mode == Mode.STRUCTURED) {
            return new Body(
                    StructuredCloudEvent.write(attributes, contract.content(), payload),
                    StructuredCloudEvent.MEDIA_TYPE);
        }
        String mediaType = ContentTypes.mediaType(contract.content());
        BinaryCloudEvent.write(attributes, mediaType, binding, headers);
        return new Body(requireNonNullElse(payload, new byte[0]), mediaType);
    }

    private static String attribute(String header) {
        String name = header.substring(BinaryCloudEvent.PREFIX.length()).toLowerCase(Locale.ROOT);
        if (!ATTRIBUTE.matcher(name).matches() || name.equals("data") || name.equals("datacontenttype")) {
            throw new InvalidMessageException(
                    "The header '" + header + "' names no attribute that a sender can set; use"
                            + " only letters and digits after ce-, and neither data nor datacontenttype");
        }
        return name;
    }
}
