package dev.waybill;

import org.jspecify.annotations.Nullable;

/**
 * The injectable view of this group's dead letters, by event pattern.
 *
 * <p>Methods throw {@link IllegalArgumentException} for a pattern that is not an active event pattern,
 * {@link TransportUnsupportedException} where the transport keeps no dead letters, and
 * {@link TransportUnavailableException} during an outage.
 */
public interface DeadLetters {
    /** The largest page. */
    int MAX_PAGE_SIZE = 1000;

    /** How many there are. */
    long count(String pattern);

    /** The first page. */
    default DeadLetterPage list(String pattern, int limit) {
        return list(pattern, null, limit);
    }

    /**
     * A page, oldest first. Listing consumes nothing. A page ends early once it holds {@code max-buffered} bytes.
     *
     * @param cursor {@link DeadLetterPage#next()} of the page before, or null for the first
     * @param limit 1 to {@link #MAX_PAGE_SIZE}
     */
    DeadLetterPage list(String pattern, @Nullable String cursor, int limit);

    /** Returns one to this group's queue, at attempt 1. False if there is none with this {@link DeadLetter#key()}. */
    boolean replay(String pattern, String key);

    /** Replays those present now, and returns how many. An interruption loses none, but may replay a few twice. */
    long replayAll(String pattern);

    /** Destroys one. False if there is none with this {@link DeadLetter#key()}. */
    boolean delete(String pattern, String key);

    /** Destroys all, and returns how many. */
    long deleteAll(String pattern);

    /**
     * Destroys a group's queue for a pattern, with its events and dead letters, on every transport that keeps queues. Use
     * it once no replica of that group consumes the pattern, since one that does would declare it again, and its
     * last retries have returned.
     *
     * @throws IllegalStateException if this application consumes that queue
     */
    void retire(String group, String pattern);
}
