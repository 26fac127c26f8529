package dev.waybill.internal.deadletter;

import dev.waybill.DeadLetter;
import dev.waybill.Headers;
import dev.waybill.InvalidMessageException;
import dev.waybill.internal.codec.ContentTypes;
import dev.waybill.internal.content.Body;
import dev.waybill.internal.content.ContentEncoding;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A stored letter whose body can be read as text, within its queue's {@code max-message-size} once decompressed. */
record ReadableLetter(DeadLetter stored, long maxSize) implements DeadLetter {
    @Override
    public Optional<String> text() {
        try {
            Body body = ContentEncoding.decode(Body.of(bytes(), headers()), headers(), maxSize);
            return Optional.of(ContentTypes.text(body.bytes(), body.mediaType()))
                    .filter(text -> text.indexOf(0) < 0);
        } catch (InvalidMessageException notText) {
            return Optional.empty();
        }
    }

    @Override
    public String key() {
        return stored.key();
    }

    @Override
    public @Nullable String id() {
        return stored.id();
    }

    @Override
    public String reason() {
        return stored.reason();
    }

    @Override
    public int attempts() {
        return stored.attempts();
    }

    @Override
    public String error() {
        return stored.error();
    }

    @Override
    public Instant time() {
        return stored.time();
    }

    @Override
    public Headers headers() {
        return stored.headers();
    }

    @Override
    public byte[] bytes() {
        return stored.bytes();
    }

    @Override
    public String toString() {
        return stored.toString();
    }
}
