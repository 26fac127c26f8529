package dev.waybill;

import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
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

    /** The letter with this {@link DeadLetter#key()}, if it is still there. */
    Optional<DeadLetter> find(String pattern, String key);

    /**
     * Shows the action each matching letter of those present now, in one pass and bounded memory, and returns how many. Neither the
     * filter nor the action may call this interface, since the pass can hold the store's lock.
     */
    long forEach(String pattern, Predicate<DeadLetter> filter, Consumer<DeadLetter> action, Progress progress);

    /** Returns one to this group's queue, at attempt 1. False if there is none with this {@link DeadLetter#key()}. */
    boolean replay(String pattern, String key);

    /**
     * Replays one with another body, which is not compressed, and in UTF-8 if it is text. It keeps its id and other headers.
     *
     * @return false if there is none with this key
     * @throws InvalidMessageException if its handler could not take that body; the letter then stays as it is
     */
    boolean replay(String pattern, String key, byte[] body);

    /** Replays those present now, and returns how many. An interruption loses none, but may replay a few twice. */
    long replayAll(String pattern);

    /** Replays those that match, in one pass as in {@link #forEach}, and returns how many. */
    long replayAll(String pattern, Predicate<DeadLetter> filter, Progress progress);

    /** Destroys one. False if there is none with this {@link DeadLetter#key()}. */
    boolean delete(String pattern, String key);

    /** Destroys all, and returns how many. */
    long deleteAll(String pattern);

    /** Destroys those that match, in one pass as in {@link #forEach}, and returns how many. */
    long deleteAll(String pattern, Predicate<DeadLetter> filter, Progress progress);

    /**
     * Destroys a group's queue for a pattern, with its events and dead letters, on every transport that keeps queues. Use
     * it once no replica of that group consumes the pattern, since one that does would declare it again, and its
     * last retries have returned.
     *
     * @throws IllegalStateException if this application consumes that queue
     */
    void retire(String group, String pattern);

    /** Hears how far a pass has come, after each batch of letters. */
    @FunctionalInterface
    interface Progress {
        /** Lets the pass run to its end. */
        Progress IGNORED = (seen, done) -> true;

        /**
         * Returns false to end the pass. What is done stays done.
         *
         * @param seen how many letters it has read
         * @param done how many of them it has shown, replayed or destroyed
         */
        boolean proceed(long seen, long done);
    }
}
