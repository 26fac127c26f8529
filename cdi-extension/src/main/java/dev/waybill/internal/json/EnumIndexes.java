package dev.waybill.internal.json;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.BeanProperty;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.deser.std.DelegatingDeserializer;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Reads a constant by its index only where it is written that way, since reordering the constants changes the meaning. */
final class EnumIndexes extends DelegatingDeserializer {
    private static final long serialVersionUID = 1L;

    private final boolean byDefault;

    EnumIndexes(JsonDeserializer<?> standard, boolean byDefault) {
        super(standard);
        this.byDefault = byDefault;
    }

    @Override
    protected JsonDeserializer<?> newDelegatingInstance(JsonDeserializer<?> standard) {
        return new EnumIndexes(standard, byDefault);
    }

    @Override
    public JsonDeserializer<?> createContextual(DeserializationContext context, @Nullable BeanProperty property)
            throws JsonMappingException {
        JsonDeserializer<?> indexed = super.createContextual(context, property);
        BeanDescription type = context.getConfig().introspectClassAnnotations(context.constructType(handledType()));
        JsonFormat.Shape shape = JsonFormat.Value.merge(
                        type.findExpectedFormat(), findFormatOverrides(context, property, handledType()))
                .getShape();
        boolean declared =
                shape == JsonFormat.Shape.ANY ? byDefault : shape.isNumeric() || shape == JsonFormat.Shape.ARRAY;
        return declared && context.getConfig().introspect(type.getType()).findJsonValueAccessor() == null
                ? indexed
                : indexed.getDelegatee();
    }

    @Override
    public Object deserialize(JsonParser parser, DeserializationContext context) throws IOException {
        if (!parser.hasToken(JsonToken.VALUE_NUMBER_INT)) {
            return _delegatee.deserialize(parser, context);
        }
        Object[] constants = handledType().getEnumConstants();
        int index = parser.getIntValue();
        if (index < 0 || index >= constants.length) {
            throw new Refusal("expected the index of a constant, from 0 to " + (constants.length - 1));
        }
        return constants[index];
    }
}
