package dev.waybill.internal.codec;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.BeanProperty;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.deser.BeanDeserializerBase;
import com.fasterxml.jackson.databind.deser.BeanDeserializerBuilder;
import com.fasterxml.jackson.databind.deser.ContextualDeserializer;
import com.fasterxml.jackson.databind.deser.CreatorProperty;
import com.fasterxml.jackson.databind.deser.SettableBeanProperty;
import com.fasterxml.jackson.databind.deser.std.DelegatingDeserializer;
import com.fasterxml.jackson.databind.deser.std.StdDeserializer;
import com.fasterxml.jackson.databind.util.NameTransformer;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Refuses an object that leaves out a primitive field or setter. Jackson notices only a missing constructor argument,
 * and would leave a missing amount at 0.
 */
final class RequiredPrimitives extends DelegatingDeserializer {
    private static final long serialVersionUID = 1L;

    private final List<String> required;

    private RequiredPrimitives(JsonDeserializer<?> bean, List<String> required) {
        super(bean);
        this.required = required;
    }

    /** Makes each such property record that it was read. */
    static void mark(BeanDeserializerBuilder builder) {
        List<SettableBeanProperty> properties = new ArrayList<>();
        builder.getProperties().forEachRemaining(properties::add);
        for (SettableBeanProperty property : properties) {
            if (property.getType().isPrimitive() && !(property instanceof CreatorProperty)) {
                Marker marker = new Marker(property.getName(), property.getType(), property.getValueDeserializer());
                builder.addOrReplaceProperty(property.withValueDeserializer(marker), true);
            }
        }
    }

    static JsonDeserializer<?> check(JsonDeserializer<?> deserializer) {
        List<String> required = new ArrayList<>();
        if (deserializer instanceof BeanDeserializerBase bean) {
            bean.properties().forEachRemaining(property -> {
                if (property.getValueDeserializer() instanceof Marker) {
                    required.add(property.getName());
                }
            });
        }
        return required.isEmpty() ? deserializer : new RequiredPrimitives(deserializer, required);
    }

    @Override
    protected JsonDeserializer<?> newDelegatingInstance(JsonDeserializer<?> bean) {
        return new RequiredPrimitives(bean, required);
    }

    @Override
    @SuppressWarnings("unchecked") // Every deserializer gives an Object.
    public JsonDeserializer<Object> unwrappingDeserializer(NameTransformer names) {
        return (JsonDeserializer<Object>) newDelegatingInstance(_delegatee.unwrappingDeserializer(names));
    }

    @Override
    public Object deserialize(JsonParser parser, DeserializationContext context) throws IOException {
        if (parser.currentToken() != null && parser.currentToken().isScalarValue()) {
            return _delegatee.deserialize(parser, context);
        }
        Object outer = context.getAttribute(Missing.class);
        Missing missing = new Missing(new ArrayList<>(required));
        context.setAttribute(Missing.class, missing);
        Object value = _delegatee.deserialize(parser, context);
        context.setAttribute(Missing.class, outer);
        if (!missing.names().isEmpty() && context.isEnabled(DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)) {
            context.reportInputMismatch(this, "required properties are missing: %s", missing.names());
        }
        return value;
    }

    private record Missing(List<String> names) {}

    private static final class Marker extends StdDeserializer<Object> implements ContextualDeserializer {
        private static final long serialVersionUID = 1L;

        private final String name;
        private final transient @Nullable JsonDeserializer<?> value;

        Marker(String name, JavaType type, @Nullable JsonDeserializer<?> value) {
            super(type);
            this.name = name;
            this.value = value;
        }

        @Override
        public JsonDeserializer<?> createContextual(DeserializationContext context, BeanProperty property)
                throws JsonMappingException {
            return new Marker(
                    name,
                    _valueType,
                    value == null
                            ? context.findContextualValueDeserializer(_valueType, property)
                            : context.handleSecondaryContextualization(value, property, _valueType));
        }

        @Override
        public Object deserialize(JsonParser parser, DeserializationContext context) throws IOException {
            if (context.getAttribute(Missing.class) instanceof Missing missing) {
                missing.names().remove(name);
            }
            return requireNonNull(value).deserialize(parser, context);
        }

        @Override
        public Object getNullValue(DeserializationContext context) throws JsonMappingException {
            return requireNonNull(value).getNullValue(context);
        }
    }
}
