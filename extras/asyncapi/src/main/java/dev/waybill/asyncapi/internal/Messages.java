package dev.waybill.asyncapi.internal;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.waybill.internal.codec.ContentTypes;
import dev.waybill.internal.contract.Contract;
import dev.waybill.internal.contract.HeaderParameter;
import dev.waybill.internal.contract.Operation;
import dev.waybill.spi.Wire;
import java.lang.reflect.Type;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Describes the content type, headers and payload of messages. */
final class Messages {
    private final Schemas schemas;

    Messages(Schemas schemas) {
        this.schemas = schemas;
    }

    /** The message of one contract, with the headers that any of its uses names. */
    ObjectNode of(List<Use> uses, Predicate<Type> keyed) {
        Use first = uses.get(0);
        Contract contract = first.contract();
        ObjectNode message = message(
                contract.content(),
                uses.stream()
                        .map(Use::payload)
                        .filter(Objects::nonNull)
                        .findFirst()
                        .orElse(null));
        ObjectNode headers = message.putObject("headers").put("type", "object");
        ObjectNode properties = headers.putObject("properties");
        text(properties, Wire.ID);
        text(properties, Wire.PATTERN).put("const", contract.pattern());
        text(properties, Wire.VERSION).put("const", Integer.toString(contract.version()));
        if (first.operation().request()) {
            text(properties, Wire.TIMEOUT).put("description", "How many milliseconds the caller waits");
        } else if (uses.stream().anyMatch(use -> use.keyed() || (use.payload() != null && keyed.test(use.payload())))) {
            text(properties, Wire.KEY).put("description", "What the event is ordered by");
        }
        if (uses.stream().anyMatch(Use::delayed)) {
            text(properties, Wire.NOT_BEFORE).put("description", "When the event is due, in milliseconds since 1970");
        }
        for (Use use : uses) {
            for (HeaderParameter header : use.operation().headers()) {
                if (!properties.has(header.name())) {
                    describe(text(properties, header.name()), header.type());
                    if (use.receives() && !header.optional()) {
                        headers.withArrayProperty("required").add(header.name());
                    }
                }
            }
        }
        return message;
    }

    ObjectNode reply(Operation request) {
        ObjectNode reply =
                message(request.contract().content(), request.result().value());
        return request.result().optional()
                ? reply.put("description", "With no value, it has no body and no content type")
                : reply;
    }

    static ObjectNode error() {
        ObjectNode error =
                JsonNodeFactory.instance.objectNode().put("contentType", ContentTypes.mediaType(ContentTypes.TEXT));
        text(error, "payload");
        ObjectNode headers = error.putObject("headers").put("type", "object");
        text(headers.putObject("properties"), Wire.ERROR_CODE);
        headers.putArray("required").add(Wire.ERROR_CODE);
        return error;
    }

    private ObjectNode message(String content, @Nullable Type payload) {
        ObjectNode message = JsonNodeFactory.instance.objectNode().put("contentType", ContentTypes.mediaType(content));
        if (payload != null) {
            switch (content) {
                case ContentTypes.JSON -> message.set("payload", schemas.of(payload));
                case ContentTypes.TEXT -> text(message, "payload");
                default -> text(message, "payload").put("format", "binary");
            }
        }
        return message;
    }

    /** Every header travels as text. */
    private static void describe(ObjectNode header, Class<?> type) {
        if (type.isEnum()) {
            Stream.of(type.getEnumConstants())
                    .forEach(constant -> header.withArrayProperty("enum").add(((Enum<?>) constant).name()));
        } else if (type == UUID.class) {
            header.put("format", "uuid");
        } else if (type != String.class) {
            header.put("description", type.getSimpleName() + ", as text");
        }
    }

    private static ObjectNode text(ObjectNode parent, String name) {
        return parent.putObject(name).put("type", "string");
    }
}
