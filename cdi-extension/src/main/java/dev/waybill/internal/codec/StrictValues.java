package dev.waybill.internal.codec;

import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.DeserializationConfig;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.KeyDeserializer;
import com.fasterxml.jackson.databind.deser.BeanDeserializerBuilder;
import com.fasterxml.jackson.databind.deser.BeanDeserializerModifier;
import com.fasterxml.jackson.databind.deser.std.StdDelegatingDeserializer;
import com.fasterxml.jackson.databind.type.ArrayType;
import com.fasterxml.jackson.databind.type.TypeFactory;
import com.fasterxml.jackson.databind.util.Converter;
import java.lang.reflect.Array;
import java.util.List;

/** Adds the strictness that Jackson has no feature flag for. */
final class StrictValues extends BeanDeserializerModifier {
    private static final long serialVersionUID = 1L;

    @Override
    public BeanDeserializerBuilder updateBuilder(
            DeserializationConfig config, BeanDescription description, BeanDeserializerBuilder builder) {
        RequiredPrimitives.mark(builder);
        return builder;
    }

    @Override
    public JsonDeserializer<?> modifyDeserializer(
            DeserializationConfig config, BeanDescription description, JsonDeserializer<?> standard) {
        Class<?> type = description.getBeanClass();
        refuseClassNames(type);
        if (WholeNumbers.handles(type)) {
            return new WholeNumbers(standard, type);
        }
        return IsoDates.TYPES.contains(type) ? new IsoDates(standard) : RequiredPrimitives.check(standard);
    }

    @Override
    public KeyDeserializer modifyKeyDeserializer(
            DeserializationConfig config, JavaType type, KeyDeserializer standard) {
        refuseClassNames(type.getRawClass());
        return standard;
    }

    /** Jackson reads primitive arrays without their element's deserializer, so they go through a list. */
    @Override
    public JsonDeserializer<?> modifyArrayDeserializer(
            DeserializationConfig config, ArrayType type, BeanDescription description, JsonDeserializer<?> standard) {
        Class<?> element = type.getContentType().getRawClass();
        return element == int.class || element == long.class || element == short.class
                ? new StdDelegatingDeserializer<>(new ListToArray(element))
                : standard;
    }

    private static void refuseClassNames(Class<?> type) {
        if (type == Class.class || type == JavaType.class) {
            throw new IllegalArgumentException("a " + type.getSimpleName() + " property would load classes by name");
        }
    }

    private record ListToArray(Class<?> element) implements Converter<List<?>, Object> {
        @Override
        public Object convert(List<?> values) {
            Object array = Array.newInstance(element, values.size());
            for (int i = 0; i < values.size(); i++) {
                Array.set(array, i, values.get(i));
            }
            return array;
        }

        @Override
        public JavaType getInputType(TypeFactory types) {
            return types.constructCollectionType(List.class, element);
        }

        @Override
        public JavaType getOutputType(TypeFactory types) {
            return types.constructArrayType(element);
        }
    }
}
