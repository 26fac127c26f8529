package dev.waybill;

import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A stored dead letter. */
public interface DeadLetter {
    /** Names this letter for a replay or a delete. Unlike the id, it is always there and never repeats. */
    String key();

    /** The sender's id, or null if a foreign sender set none. */
    @Nullable
    String id();

    /** One of {@link Reasons}, or the broker's own word if it was the broker that gave the message up. */
    String reason();

    /** The attempt on which it died. */
    int attempts();

    /** What went wrong, in one line. */
    String error();

    /** The handler's exception with its causes, in at most 3000 characters. Empty if none was thrown, or there was no room for it. */
    default Optional<String> stackTrace() {
        return Optional.ofNullable(headers().header("waybill-stack-trace"));
    }

    /** The simple class name of that exception's root cause. Empty if it died without one. */
    default Optional<String> exception() {
        return DeadLetterErrors.rootException(this);
    }

    /** When it died. */
    Instant time();

    /** The original headers, and those that describe its death. */
    Headers headers();

    /** The original body. */
    byte[] bytes();

    /** The body as {@link DeadLetters} can read it: decompressed, and decoded by its charset. Empty if it is no text. */
    default Optional<String> text() {
        return Optional.empty();
    }
}
