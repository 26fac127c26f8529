package dev.waybill.internal.json;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.deser.std.DelegatingDeserializer;
import java.io.IOException;
import java.lang.invoke.MethodType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads a number that fits its type exactly, also from {@code 1.0} or {@code "1"}, and refuses any other. */
final class Numbers extends DelegatingDeserializer {
    private static final long serialVersionUID = 1L;
    private static final Pattern JSON_NUMBER = Pattern.compile("-?(0|[1-9]\\d*)(\\.\\d+)?([eE][+-]?\\d{1,9})?");
    private static final Map<Class<?>, Function<BigDecimal, Object>> EXACT = Map.ofEntries(
            Map.entry(Byte.class, BigDecimal::byteValueExact),
            Map.entry(Short.class, BigDecimal::shortValueExact),
            Map.entry(Integer.class, BigDecimal::intValueExact),
            Map.entry(Long.class, BigDecimal::longValueExact),
            Map.entry(BigInteger.class, BigDecimal::toBigIntegerExact),
            Map.entry(OptionalInt.class, number -> OptionalInt.of(number.intValueExact())),
            Map.entry(OptionalLong.class, number -> OptionalLong.of(number.longValueExact())));
    private static final Set<Class<?>> FRACTIONAL =
            Set.of(Float.class, Double.class, BigDecimal.class, OptionalDouble.class);

    private final Class<?> boxed;
    private final boolean whole;

    Numbers(JsonDeserializer<?> standard, Class<?> type) {
        super(standard);
        boxed = box(type);
        whole = EXACT.containsKey(boxed);
    }

    static boolean handles(Class<?> type) {
        return EXACT.containsKey(box(type)) || FRACTIONAL.contains(box(type));
    }

    static Class<?> box(Class<?> type) {
        return type.isPrimitive() ? MethodType.methodType(type).wrap().returnType() : type;
    }

    /** Whether the text is exactly what JSON would write for a number. */
    static boolean isNumber(String text) {
        return text.length() <= PayloadMapper.MAX_NUMBER_LENGTH
                && JSON_NUMBER.matcher(text).matches();
    }

    /** Arithmetic on a short text with a huge exponent would take minutes. */
    static boolean hasHugeExponent(BigDecimal number) {
        return Math.abs((long) number.scale()) > PayloadMapper.MAX_NUMBER_LENGTH;
    }

    static String outOfRange(Class<?> type) {
        return "the number is out of range for " + box(type).getSimpleName() + "; use a wider type";
    }

    @Override
    protected JsonDeserializer<?> newDelegatingInstance(JsonDeserializer<?> contextual) {
        // Jackson has another deserializer only for a declared radix, in which text means something else.
        return contextual;
    }

    @Override
    public Object deserialize(JsonParser parser, DeserializationContext context) throws IOException {
        JsonToken token = parser.currentToken();
        // The usual cases, without a second call through Jackson's many deserializers.
        if (token == JsonToken.VALUE_NUMBER_INT && boxed == Integer.class) {
            return parser.getIntValue();
        }
        if (token == JsonToken.VALUE_NUMBER_INT && boxed == Long.class) {
            return parser.getLongValue();
        }
        if (token == JsonToken.VALUE_NUMBER_FLOAT && boxed == Double.class) {
            return finite(parser.getDoubleValue());
        }
        if (token == JsonToken.VALUE_STRING) {
            String text = parser.getText();
            return isNumber(text) ? fromText(text) : _delegatee.deserialize(parser, context);
        }
        if (!whole) {
            return inRange(_delegatee.deserialize(parser, context));
        }
        // Jackson reads 128 to 255 as negative bytes.
        return token == JsonToken.VALUE_NUMBER_FLOAT || (boxed == Byte.class && token == JsonToken.VALUE_NUMBER_INT)
                ? exact(parser.getDecimalValue())
                : _delegatee.deserialize(parser, context);
    }

    @Override
    public @Nullable Object getAbsentValue(DeserializationContext context) throws JsonMappingException {
        return MissingValues.absent(_delegatee, context);
    }

    private Object fromText(String text) throws Refusal {
        if (whole) {
            return exact(new BigDecimal(text));
        }
        if (boxed == BigDecimal.class) {
            return new BigDecimal(text);
        }
        if (boxed == Float.class) {
            return inRange(Float.valueOf(text));
        }
        return inRange(boxed == Double.class ? Double.valueOf(text) : OptionalDouble.of(Double.parseDouble(text)));
    }

    private Object exact(BigDecimal number) throws Refusal {
        try {
            if (hasHugeExponent(number)) {
                throw new ArithmeticException();
            }
            return requireNonNull(EXACT.get(boxed)).apply(number);
        } catch (ArithmeticException e) {
            throw new Refusal("expected a whole number that fits " + boxed.getSimpleName()
                    + "; send one, or make the property a BigDecimal");
        }
    }

    private Object inRange(Object value) throws Refusal {
        if (value instanceof OptionalDouble maybe) {
            finite(maybe.orElse(0));
        } else if (value instanceof Double || value instanceof Float) {
            finite(((Number) value).doubleValue());
        }
        return value;
    }

    double finite(double value) throws Refusal {
        if (Double.isInfinite(value)) {
            throw new Refusal(outOfRange(boxed));
        }
        return value;
    }
}
