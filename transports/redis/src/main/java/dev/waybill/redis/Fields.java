package dev.waybill.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waybill.Headers;
import dev.waybill.spi.Wire;
import dev.waybill.spi.WireMessage;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A message as Redis holds it: names and values in turn, decoded only when asked for. The last {@code body} is the body. */
class Fields implements WireMessage {
    static final String BODY = "body";

    private static final byte[] BODY_NAME = BODY.getBytes(UTF_8);
    private static final byte[] EMPTY = {};
    // Lua passes about 8000 arguments at most, and a copy that could not be stored would come back for ever.
    private static final int MAX_COPIED_HEADERS = 3000;

    private final List<byte[]> parts;
    private final int bodyAt;

    Fields(List<byte[]> parts) {
        this.parts = parts;
        int at = parts.size() - 2;
        while (at >= 0 && !Arrays.equals(parts.get(at), BODY_NAME)) {
            at -= 2;
        }
        bodyAt = at;
    }

    @Override
    public final byte[] body() {
        return bodyAt < 0 ? EMPTY : parts.get(bodyAt + 1);
    }

    @Override
    public final @Nullable String header(String name) {
        for (int at = parts.size() - 2; at >= 0; at -= 2) {
            if (at != bodyAt && matches(parts.get(at), name)) {
                return Replies.text(parts.get(at + 1));
            }
        }
        return null;
    }

    @Override
    public final Headers headers() {
        Map<String, String> all = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        for (int at = 0; at < parts.size(); at += 2) {
            if (at != bodyAt) {
                all.put(Replies.text(parts.get(at)), Replies.text(parts.get(at + 1)));
            }
        }
        return Headers.of(all);
    }

    final long size() {
        long bytes = 0;
        for (byte[] part : parts) {
            bytes += part.length;
        }
        return bytes;
    }

    /** Adds the fields of a copy, byte for byte, with these in place of any headers from an earlier attempt or death. */
    final Command copyInto(Command command, Map<String, String> added) {
        for (int at = 0; at < Math.min(parts.size(), 2 * MAX_COPIED_HEADERS); at += 2) {
            if (at != bodyAt
                    && !Wire.DEATH_HEADERS.contains(Replies.text(parts.get(at)).toLowerCase(Locale.ROOT))) {
                command.add(parts.get(at), parts.get(at + 1));
            }
        }
        added.forEach(command::add);
        return command.add(BODY_NAME, body());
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
