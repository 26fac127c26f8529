package dev.waybill.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.util.List;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.exceptions.JedisDataException;

/** Converts the untyped replies of RESP2. */
final class Replies {
    private Replies() {}

    static List<?> list(@Nullable Object reply) {
        return reply == null ? List.of() : (List<?>) reply;
    }

    @SuppressWarnings("unchecked")
    static List<byte[]> strings(@Nullable Object reply) {
        return (List<byte[]>) list(reply);
    }

    static String text(@Nullable Object reply) {
        return reply instanceof byte[] bytes ? new String(bytes, UTF_8) : "";
    }

    static long number(@Nullable Object reply) {
        return (Long) requireNonNull(reply);
    }

    /** An error's first word, which by convention is its code. */
    static String code(JedisDataException error) {
        return String.valueOf(error.getMessage()).split(" ", 2)[0];
    }
}
