package dev.waybill.internal.contract;

import dev.waybill.InvalidMessageException;
import java.math.BigInteger;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The rules for the values that events are ordered by. */
public final class OrderingKeys {
    /** The types that {@link #allows} takes, as a message names them. */
    public static final String TYPES = "a String, UUID, enum or whole number";

    private static final int MAX_LENGTH = 256;
    private static final Set<Class<?>> PLAIN = Set.of(
            String.class,
            UUID.class,
            short.class,
            Short.class,
            int.class,
            Integer.class,
            long.class,
            Long.class,
            BigInteger.class);

    private OrderingKeys() {}

    public static boolean allows(Class<?> type) {
        return PLAIN.contains(type) || Enum.class.isAssignableFrom(type);
    }

    public static String text(Object key) {
        return key instanceof Enum<?> constant ? constant.name() : key.toString();
    }

    /** The header's value. An event with a bad key is refused, since without one it would lose its order in silence. */
    public static String toSend(@Nullable Object key, String pattern) {
        String text = key == null ? "" : text(key);
        String problem;
        if (key == null || text.isBlank()) {
            problem = "is " + (key == null ? "null" : "blank") + "; give every event a key";
        } else if (!allows(key.getClass())) {
            problem = "is a " + key.getClass().getName() + "; use " + TYPES;
        } else if (text.codePointCount(0, text.length()) > MAX_LENGTH) {
            problem = "has " + text.codePointCount(0, text.length()) + " characters; use " + MAX_LENGTH + " at most";
        } else {
            return text;
        }
        throw new InvalidMessageException("The ordering key of '" + pattern + "' " + problem);
    }
}
