package dev.waybill.internal.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.deser.DeserializationProblemHandler;
import java.io.IOException;
import java.util.Map;

/** Hears of each name that an object's type does not have, and ends the first pass if it is another spelling of one. */
final class UnknownProperties extends DeserializationProblemHandler {
    private final Map<Class<?>, PropertyNames> types;

    UnknownProperties(Map<Class<?>, PropertyNames> types) {
        this.types = types;
    }

    @Override
    public boolean handleUnknownProperty(
            DeserializationContext context, JsonParser parser, JsonDeserializer<?> reader, Object bean, String name)
            throws IOException {
        PropertyNames names = reader == null ? null : types.get(reader.handledType());
        if (names == null) {
            return false;
        }
        if (names.isMisspelled(name) && JsonReader.isFirstPass(context)) {
            throw new JsonReader.NeedsSecondPass();
        }
        if (names.ignoresUnknown()) {
            parser.skipChildren();
        }
        return names.ignoresUnknown();
    }
}
