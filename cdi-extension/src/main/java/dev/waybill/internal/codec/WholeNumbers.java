package dev.waybill.internal.codec;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.deser.std.DelegatingDeserializer;
import java.io.IOException;
import java.lang.invoke.MethodType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Accepts {@code 1.0} for an integer, and refuses a fraction or an overflow. */
final class WholeNumbers extends DelegatingDeserializer {
    private static final long serialVersionUID = 1L;
    private static final int MAX_SCALE = 1000;
    private static final Map<Class<?>, Function<BigDecimal, Object>> EXACT = Map.of(
            Byte.class, BigDecimal::byteValueExact,
            Short.class, BigDecimal::shortValueExact,
            Integer.class, BigDecimal::intValueExact,
            Long.class, BigDecimal::longValueExact,
            BigInteger.class, BigDecimal::toBigIntegerExact);

    private final Class<?> boxed;

    WholeNumbers(JsonDeserializer<?> standard, Class<?> type) {
        super(standard);
        this.boxed = box(type);
    }

    static boolean handles(Class<?> type) {
        return EXACT.containsKey(box(type));
    }

    private static Class<?> box(Class<?> type) {
        return type.isPrimitive() ? MethodType.methodType(type).wrap().returnType() : type;
    }

    @Override
    protected JsonDeserializer<?> newDelegatingInstance(JsonDeserializer<?> standard) {
        return new WholeNumbers(standard, boxed);
    }

    @Override
    public Object deserialize(JsonParser parser, DeserializationContext context) throws IOException {
        // Jackson reads 128 to 255 as negative bytes.
        boolean doubtful = parser.hasToken(JsonToken.VALUE_NUMBER_FLOAT)
                || (boxed == Byte.class && parser.hasToken(JsonToken.VALUE_NUMBER_INT));
        if (!doubtful) {
            return _delegatee.deserialize(parser, context);
        }
        BigDecimal number = parser.getDecimalValue();
        try {
            if (Math.abs((long) number.scale()) > MAX_SCALE) {
                throw new ArithmeticException();
            }
            return requireNonNull(EXACT.get(boxed)).apply(number);
        } catch (ArithmeticException e) {
            return context.reportInputMismatch(this, "expected a whole number that fits %s", boxed.getSimpleName());
        }
    }

    @Override
    public @Nullable Object getNullValue(DeserializationContext context) throws JsonMappingException {
        return handledType().isPrimitive() && context.isEnabled(DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)
                ? context.reportInputMismatch(this, "a required number is null or missing")
                : super.getNullValue(context);
    }

    @Override
    public @Nullable Object getAbsentValue(DeserializationContext context) throws JsonMappingException {
        return getNullValue(context);
    }
}
