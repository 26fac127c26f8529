package dev.waybill.tck;

import dev.waybill.Headers;
import dev.waybill.MessageContext;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a handler was given, and when. */
record Call(
        String pattern,
        int version,
        @Nullable String id,
        @Nullable String key,
        int attempt,
        Headers headers,
        Optional<Instant> deadline,
        Object payload,
        long nanoTime) {
    static Call of(MessageContext<?> message) {
        return new Call(
                message.pattern(),
                message.version(),
                message.id(),
                message.key(),
                message.attempt(),
                message.headers(),
                message.deadline(),
                message.payload(),
                System.nanoTime());
    }

    String text() {
        return ((Note) payload).text();
    }

    Duration age() {
        return Duration.ofNanos(System.nanoTime() - nanoTime);
    }

    Duration since(Call earlier) {
        return Duration.ofNanos(nanoTime - earlier.nanoTime);
    }
}
