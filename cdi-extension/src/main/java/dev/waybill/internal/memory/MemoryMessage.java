package dev.waybill.internal.memory;

import dev.waybill.Headers;
import dev.waybill.spi.EditedBody;
import dev.waybill.spi.ReplyAddress;
import dev.waybill.spi.Wire;
import dev.waybill.spi.WireMessage;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A message as it was sent; all queues that take it share it. */
final class MemoryMessage implements WireMessage {
    private final String pattern;
    private final @Nullable String id;
    private final @Nullable String contentType;
    /** Names and values in turn. A few are searched faster than in a map, above all for a name that is not there. */
    private final String[] others;

    private final byte[] body;
    private final @Nullable ReplyAddress replyTo;
    private final long sentAt;

    MemoryMessage(
            String pattern,
            @Nullable String id,
            @Nullable String contentType,
            Map<String, String> others,
            byte[] body,
            @Nullable ReplyAddress replyTo,
            long sentAt) {
        this.pattern = pattern;
        this.id = id;
        this.contentType = contentType;
        this.others = flatten(others);
        this.body = body;
        this.replyTo = replyTo;
        this.sentAt = sentAt;
    }

    MemoryMessage with(EditedBody edited) {
        return new MemoryMessage(
                pattern, null, null, edited.headersFrom(headers().asMap()), edited.bytes(), replyTo, sentAt);
    }

    String pattern() {
        return pattern;
    }

    @Nullable
    ReplyAddress replyTo() {
        return replyTo;
    }

    long sentAt() {
        return sentAt;
    }

    @Override
    public byte[] body() {
        return body;
    }

    @Override
    public @Nullable String header(String name) {
        if (id != null && name.equalsIgnoreCase(Wire.ID)) {
            return id;
        }
        if (contentType != null && name.equalsIgnoreCase(Wire.CONTENT_TYPE)) {
            return contentType;
        }
        for (int i = 0; i < others.length; i += 2) {
            if (others[i].equals(name)) {
                return others[i + 1];
            }
        }
        for (int i = 0; i < others.length; i += 2) {
            if (others[i].equalsIgnoreCase(name)) {
                return others[i + 1];
            }
        }
        return null;
    }

    @Override
    public Headers headers() {
        Map<String, String> all = new HashMap<>();
        for (int i = 0; i < others.length; i += 2) {
            all.put(others[i], others[i + 1]);
        }
        if (id != null) {
            all.put(Wire.ID, id);
        }
        if (contentType != null) {
            all.put(Wire.CONTENT_TYPE, contentType);
        }
        return Headers.of(all);
    }

    @Override
    public int headerCount() {
        return others.length / 2;
    }

    @Override
    public long headerBytes() {
        long size = 0;
        for (String text : others) {
            size += text.length();
        }
        return size;
    }

    private static String[] flatten(Map<String, String> headers) {
        String[] flat = new String[2 * headers.size()];
        int next = 0;
        for (Map.Entry<String, String> header : headers.entrySet()) {
            flat[next++] = header.getKey();
            flat[next++] = header.getValue();
        }
        return flat;
    }
}
