package dev.waybill;

import java.time.Instant;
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

    /** When it died. */
    Instant time();

    /** The original headers, and those that describe its death. */
    Headers headers();

    /** The original body. */
    byte[] bytes();
}
