package dev.waybill.spi;

import static java.util.Objects.requireNonNullElse;

import dev.waybill.DeadLetter;
import dev.waybill.Headers;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** A dead letter, read from the headers that {@link Wire#deathHeaders} gave it. */
public final class StoredDeadLetter implements DeadLetter {
    private final String key;
    private final Headers headers;
    private final byte[] body;

    /** The key is the store's own. The body is not copied. */
    public StoredDeadLetter(String key, Headers headers, byte[] body) {
        this.key = key;
        this.headers = headers;
        this.body = body;
    }

    @Override
    public String key() {
        return key;
    }

    @Override
    public @Nullable String id() {
        return headers.header(Wire.ID);
    }

    @Override
    public String reason() {
        return requireNonNullElse(headers.header(Wire.REASON), "unknown");
    }

    @Override
    public int attempts() {
        return Wire.attempt(headers);
    }

    @Override
    public String error() {
        return requireNonNullElse(headers.header(Wire.ERROR), "");
    }

    @Override
    public Instant time() {
        return Instant.ofEpochMilli(Wire.number(headers.header(Wire.DEAD_AT)).orElse(0));
    }

    @Override
    public Headers headers() {
        return headers;
    }

    @Override
    public byte[] bytes() {
        return body.clone();
    }

    @Override
    public String toString() {
        return "DeadLetter[" + key + ", " + reason() + "]";
    }
}
