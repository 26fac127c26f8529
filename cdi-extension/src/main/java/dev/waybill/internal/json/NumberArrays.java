package dev.waybill.internal.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.deser.std.DelegatingDeserializer;
import com.fasterxml.jackson.databind.deser.std.NumberDeserializers;
import java.io.IOException;
import java.lang.reflect.Array;

/** Jackson reads a primitive array without its element's deserializer, and so without the rules for numbers. */
final class NumberArrays extends DelegatingDeserializer {
    private static final long serialVersionUID = 1L;

    private final Class<?> element;
    private final Numbers numbers;

    NumberArrays(JsonDeserializer<?> standard, Class<?> element) {
        super(standard);
        this.element = element;
        numbers = new Numbers(NumberDeserializers.find(element, element.getName()), element);
    }

    @Override
    protected JsonDeserializer<?> newDelegatingInstance(JsonDeserializer<?> contextual) {
        return new NumberArrays(contextual, element);
    }

    @Override
    public Object deserialize(JsonParser parser, DeserializationContext context) throws IOException {
        if (!parser.isExpectedStartArrayToken()) {
            return _delegatee.deserialize(parser, context);
        }
        int length = 0;
        Object array = Array.newInstance(element, 0);
        while (parser.nextToken() != JsonToken.END_ARRAY) {
            if (length == Array.getLength(array)) {
                array = resized(array, length, Math.max(16, 2 * length));
            }
            try {
                // Long vectors are mostly of these two, whose boxes would cost a tenth of the time.
                if (array instanceof double[] doubles && parser.hasToken(JsonToken.VALUE_NUMBER_FLOAT)) {
                    doubles[length] = numbers.finite(parser.getDoubleValue());
                } else if (array instanceof float[] floats && parser.hasToken(JsonToken.VALUE_NUMBER_FLOAT)) {
                    floats[length] = (float) numbers.finite(parser.getFloatValue());
                } else {
                    store(array, length, (Number) numbers.deserialize(parser, context));
                }
            } catch (JsonProcessingException e) {
                throw JsonMappingException.wrapWithPath(e, array, length);
            }
            length++;
        }
        return resized(array, length, length);
    }

    private Object resized(Object array, int length, int capacity) {
        Object copy = Array.newInstance(element, capacity);
        System.arraycopy(array, 0, copy, 0, length);
        return copy;
    }

    // Array.set is a native call, which costs more than parsing the number.
    private static void store(Object array, int index, Number value) {
        if (array instanceof double[] doubles) {
            doubles[index] = value.doubleValue();
        } else if (array instanceof float[] floats) {
            floats[index] = value.floatValue();
        } else if (array instanceof long[] longs) {
            longs[index] = value.longValue();
        } else if (array instanceof int[] ints) {
            ints[index] = value.intValue();
        } else {
            ((short[]) array)[index] = value.shortValue();
        }
    }
}
