package dev.waybill.internal.json;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.BeanProperty;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.deser.ContextualDeserializer;
import com.fasterxml.jackson.databind.deser.SettableBeanProperty;
import com.fasterxml.jackson.databind.deser.std.StdDelegatingDeserializer;
import com.fasterxml.jackson.databind.deser.std.StdDeserializer;
import com.fasterxml.jackson.databind.jsontype.TypeDeserializer;
import java.io.IOException;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/** Stands in for the deserializer of a field or setter, and records that the object had it. */
final class WatchedProperty extends StdDeserializer<Object> implements ContextualDeserializer {
    private static final long serialVersionUID = 1L;

    private final SettableBeanProperty original;
    private final int index;
    private final transient @Nullable JsonDeserializer<?> value;

    WatchedProperty(SettableBeanProperty original, int index) {
        this(original, index, original.getValueDeserializer());
    }

    private WatchedProperty(SettableBeanProperty original, int index, @Nullable JsonDeserializer<?> value) {
        super(original.getType());
        this.original = original;
        this.index = index;
        this.value = value;
    }

    SettableBeanProperty original() {
        return original;
    }

    /** Its bit in the set that the context holds for the current object. */
    int index() {
        return index;
    }

    @Override
    public JsonDeserializer<?> createContextual(DeserializationContext context, BeanProperty property)
            throws JsonMappingException {
        JsonDeserializer<?> found = value == null
                ? findOwn(context, property)
                : context.handleSecondaryContextualization(value, property, _valueType);
        return new WatchedProperty(original, index, found);
    }

    @Override
    public @Nullable JsonDeserializer<?> getDelegatee() {
        return value;
    }

    @Override
    public Object deserialize(JsonParser parser, DeserializationContext context) throws IOException {
        return seen(context).deserialize(parser, context);
    }

    @Override
    public Object deserializeWithType(JsonParser parser, DeserializationContext context, TypeDeserializer subtypes)
            throws IOException {
        return seen(context).deserializeWithType(parser, context, subtypes);
    }

    @Override
    public @Nullable Object getNullValue(DeserializationContext context) throws JsonMappingException {
        return seen(context).getNullValue(context);
    }

    @Override
    public @Nullable Object getEmptyValue(DeserializationContext context) throws JsonMappingException {
        return seen(context).getEmptyValue(context);
    }

    /** Jackson looks for a converter only where a property has no deserializer yet. */
    private JsonDeserializer<?> findOwn(DeserializationContext context, BeanProperty property)
            throws JsonMappingException {
        Object declared = context.getAnnotationIntrospector().findDeserializationConverter(property.getMember());
        JsonDeserializer<?> found = declared == null
                ? context.findNonContextualValueDeserializer(_valueType)
                : new StdDelegatingDeserializer<>(context.converterInstance(property.getMember(), declared));
        return context.handlePrimaryContextualization(found, property, _valueType);
    }

    private JsonDeserializer<?> seen(DeserializationContext context) {
        if (context.getAttribute(WatchedProperty.class) instanceof BitSet seen) {
            seen.set(index);
        }
        return requireNonNull(value);
    }
}
