package dev.waybill.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waybill.Headers;
import dev.waybill.spi.EditedBody;
import dev.waybill.spi.Wire;
import dev.waybill.spi.WireMessage;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A message as Redis holds it, with names and values that are decoded only when asked for. */
class RedisMessage implements WireMessage {
    static final String BODY = "body";
    // Far more than the core accepts. Lua passes about 8000 arguments at most, and an entry whose dead copy could
    // not be stored would be redelivered for ever.
    static final int MAX_KEPT_HEADERS = 3000;

    private static final byte[] BODY_NAME = BODY.getBytes(UTF_8);
    private static final byte[] EMPTY = {};
    private static final int HEADER_OVERHEAD_BYTES = 48;

    private final List<byte[]> parts;
    private final byte[] body;
    private final int headerCount;
    private final long headerBytes;

    /**
     * A message whose count and bytes include the headers that were not kept.
     *
     * @param parts the kept headers' names and values, in turn
     */
    RedisMessage(List<byte[]> parts, byte[] body, int headerCount, long headerBytes) {
        this.parts = parts;
        this.body = body;
        this.headerCount = headerCount;
        this.headerBytes = headerBytes;
    }

    RedisMessage(RedisMessage original) {
        this(original.parts, original.body, original.headerCount, original.headerBytes);
    }

    static RedisMessage bare(byte[] body) {
        return new RedisMessage(List.of(), body, 0, 0);
    }

    /** Takes a stream entry's names and values one by one, since it may have millions. The last {@code body} is the body. */
    static RedisMessage ofEntry(int length, Supplier<byte[]> next) {
        List<byte[]> parts = new ArrayList<>();
        byte[] body = null;
        int count = 0;
        long bytes = 0;
        for (int left = length; left > 0; left -= 2) {
            byte[] name = next.get();
            byte[] value = next.get();
            if (Arrays.equals(name, BODY_NAME)) {
                byte[] earlier = body;
                body = value;
                if (earlier == null) {
                    continue;
                }
                value = earlier;
            }
            bytes += (long) name.length + value.length;
            if (++count <= MAX_KEPT_HEADERS) {
                parts.add(name);
                parts.add(value);
            }
        }
        return new RedisMessage(parts, body == null ? EMPTY : body, count, bytes);
    }

    @Override
    public final byte[] body() {
        return body;
    }

    @Override
    public final int headerCount() {
        return headerCount;
    }

    @Override
    public final long headerBytes() {
        return headerBytes;
    }

    @Override
    public final @Nullable String header(String name) {
        for (int at = parts.size() - 2; at >= 0; at -= 2) {
            if (matches(parts.get(at), name)) {
                return Replies.text(parts.get(at + 1));
            }
        }
        return null;
    }

    @Override
    public final Headers headers() {
        Map<String, String> all = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        for (int at = 0; at < parts.size(); at += 2) {
            all.put(Replies.text(parts.get(at)), Replies.text(parts.get(at + 1)));
        }
        return Headers.of(all);
    }

    final RedisMessage with(EditedBody edited) {
        List<byte[]> kept = new ArrayList<>();
        for (int at = 0; at < parts.size(); at += 2) {
            if (!edited.drops(Replies.text(parts.get(at)))) {
                kept.addAll(parts.subList(at, at + 2));
            }
        }
        edited.added().forEach((name, value) -> kept.addAll(List.of(name.getBytes(UTF_8), value.getBytes(UTF_8))));
        return new RedisMessage(kept, edited.bytes(), headerCount, headerBytes);
    }

    /** About how much memory it takes. */
    final long size() {
        return body.length + headerBytes + (long) HEADER_OVERHEAD_BYTES * (parts.size() / 2);
    }

    /** Appends its fields to the command. The added headers replace those of an earlier retry or dead letter. */
    final Command copyInto(Command command, Map<String, String> added) {
        // They go first, since a reader keeps only the first MAX_KEPT_HEADERS.
        added.forEach(command::add);
        for (int at = 0; at < parts.size(); at += 2) {
            String name = Replies.text(parts.get(at)).toLowerCase(Locale.ROOT);
            if (!Wire.describesCopy(name) && !added.containsKey(name)) {
                command.add(parts.get(at), parts.get(at + 1));
            }
        }
        return command.add(BODY_NAME, body);
    }

    private static boolean matches(byte[] stored, String name) {
        for (int i = 0; i < name.length(); i++) {
            char wanted = name.charAt(i);
            if (wanted > Byte.MAX_VALUE) {
                return Replies.text(stored).equalsIgnoreCase(name);
            }
            if (i == stored.length
                    || (stored[i] != wanted && Character.toLowerCase(stored[i]) != Character.toLowerCase(wanted))) {
                return false;
            }
        }
        return stored.length == name.length();
    }
}
