package dev.waybill.internal.contract;

import dev.waybill.Header;
import dev.waybill.WithHeaders;
import dev.waybill.internal.report.InvalidValue;
import java.lang.invoke.MethodType;
import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A {@link Header} parameter, with the conversion between its type and text. */
public record HeaderParameter(
        int index, String name, boolean optional, Class<?> type, Function<String, Object> parser) {
    private static final int MAX_NUMBER_LENGTH = 1000;
    private static final int UUID_LENGTH = 36;
    private static final Map<Class<?>, Function<String, Object>> PARSERS = Map.of(
            Byte.class, Byte::valueOf,
            Short.class, Short::valueOf,
            Integer.class, Integer::valueOf,
            Long.class, Long::valueOf,
            Float.class, text -> (float) finite(new BigDecimal(text).floatValue()),
            Double.class, text -> finite(new BigDecimal(text).doubleValue()),
            BigInteger.class, BigInteger::new,
            BigDecimal.class, BigDecimal::new,
            Boolean.class, HeaderParameter::bool,
            UUID.class, HeaderParameter::uuid);

    static HeaderParameter of(int index, String name, Type declared, Consumer<String> problems) {
        boolean optional = Types.raw(declared) == Optional.class;
        Class<?> type = MethodType.methodType(Types.raw(optional ? Result.unwrap(declared, problems) : declared))
                .wrap()
                .returnType();
        Function<String, Object> parser = type.isEnum() ? text -> constant(type, text) : PARSERS.get(type);
        if (parser == null && type != String.class) {
            problems.accept("header '" + name + "' has the type " + declared.getTypeName()
                    + "; use a String, number, boolean, UUID or enum, or an Optional of one");
        }
        return new HeaderParameter(index, name, optional, type, parser == null ? text -> text : parser);
    }

    /** The argument for a handler. */
    public Object read(WithHeaders message) {
        String text = message.header(name);
        if (text == null) {
            if (optional) {
                return Optional.empty();
            }
            throw new InvalidValue("The header '" + name + "' is missing");
        }
        Object value = type == String.class ? text : parse(text);
        return optional ? Optional.of(value) : value;
    }

    /** The text for a client's argument, or null to send no header. */
    public @Nullable String write(@Nullable Object argument) {
        Object value = argument instanceof Optional<?> maybe ? maybe.orElse(null) : argument;
        if (value == null) {
            return null;
        }
        return value instanceof Enum<?> constant ? constant.name() : value.toString();
    }

    private Object parse(String text) {
        try {
            if (text.length() > MAX_NUMBER_LENGTH) {
                throw new IllegalArgumentException();
            }
            return parser.apply(text.strip());
        } catch (IllegalArgumentException e) {
            // No cause, since it would quote the value.
            throw new InvalidValue("The header '" + name + "' is no valid " + type.getSimpleName());
        }
    }

    private static double finite(double value) {
        if (Double.isInfinite(value)) {
            throw new IllegalArgumentException();
        }
        return value;
    }

    private static Boolean bool(String text) {
        if (!text.equalsIgnoreCase("true") && !text.equalsIgnoreCase("false")) {
            throw new IllegalArgumentException();
        }
        return Boolean.valueOf(text);
    }

    private static UUID uuid(String text) {
        // The JDK pads short groups, which would turn a truncated id into another one.
        if (text.length() != UUID_LENGTH) {
            throw new IllegalArgumentException();
        }
        return UUID.fromString(text);
    }

    private static Object constant(Class<?> type, String text) {
        List<Object> alike = new ArrayList<>();
        for (Object constant : type.getEnumConstants()) {
            String name = ((Enum<?>) constant).name();
            if (name.equals(text)) {
                return constant;
            }
            if (name.equalsIgnoreCase(text)) {
                alike.add(constant);
            }
        }
        if (alike.size() != 1) {
            throw new IllegalArgumentException();
        }
        return alike.get(0);
    }
}
