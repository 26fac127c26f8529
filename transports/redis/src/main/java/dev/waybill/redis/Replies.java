package dev.waybill.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.util.List;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.PushConsumerChain;
import redis.clients.jedis.PushConsumerChainImpl;
import redis.clients.jedis.exceptions.JedisDataException;
import redis.clients.jedis.util.RedisInputStream;

/** Gives types to the replies of protocol version 2. */
final class Replies {
    // This version has no pushes: what a subscriber hears is an ordinary reply.
    private static final PushConsumerChain NO_PUSHES = PushConsumerChainImpl.of();

    private Replies() {}

    static @Nullable Object read(RedisInputStream in) {
        return Protocol.read(in, NO_PUSHES);
    }

    static byte[] bytes(RedisInputStream in) {
        return (byte[]) requireNonNull(read(in));
    }

    /** Reads only the head of an array. Negative for a nil one. */
    static int arrayLength(RedisInputStream in) {
        in.readByte();
        return in.readIntCrLf();
    }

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

    /** The text that follows a name, in a list of names and values. */
    static String field(@Nullable Object reply, String name) {
        List<?> pairs = list(reply);
        for (int i = 0; i < pairs.size(); i += 2) {
            if (text(pairs.get(i)).equals(name)) {
                return text(pairs.get(i + 1));
            }
        }
        return "";
    }

    /** An error's first word, which the protocol reserves for its kind. */
    static String code(JedisDataException error) {
        return String.valueOf(error.getMessage()).split(" ", 2)[0];
    }
}
