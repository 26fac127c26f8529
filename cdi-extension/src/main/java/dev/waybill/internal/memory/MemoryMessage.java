package dev.waybill.internal.memory;

import dev.waybill.Headers;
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
    private final Map<String, String> others;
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
        this.others = others;
        this.body = body;
        this.replyTo = replyTo;
        this.sentAt = sentAt;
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
        String exact = others.get(name);
        if (exact != null) {
            return exact;
        }
        for (Map.Entry<String, String> header : others.entrySet()) {
            if (header.getKey().equalsIgnoreCase(name)) {
                return header.getValue();
            }
        }
        return null;
    }

    @Override
    public Headers headers() {
        Map<String, String> all = new HashMap<>(others);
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
        return others.size();
    }

    @Override
    public long headerBytes() {
        return Wire.size(others);
    }
}
