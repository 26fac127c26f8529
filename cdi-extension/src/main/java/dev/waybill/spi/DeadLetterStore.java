package dev.waybill.spi;

import dev.waybill.DeadLetter;
import dev.waybill.DeadLetterPage;
import dev.waybill.TransportUnsupportedException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The dead letters of one queue. Keys and cursors come from users: an unknown key finds nothing. */
public interface DeadLetterStore {
    /** How many there are. */
    long count();

    /**
     * Up to {@code limit} letters from the cursor on, oldest first, ending early once past {@code maxBuffered} bytes. It
     * consumes and reorders nothing, however often it is called. A malformed cursor is an IllegalArgumentException.
     */
    DeadLetterPage list(@Nullable String cursor, int limit);

    /** Puts one on this queue alone, at attempt 1 and without its death's headers, and only then removes it. */
    boolean replay(String key);

    /** Replays those present at the start, in bounded memory. Throws if the thread is interrupted, losing none. */
    long replayAll();

    /** Destroys one. */
    boolean delete(String key);

    /** Destroys all, and returns how many. */
    long deleteAll();

    /** How many there are, for a display that asks every few seconds. It takes no lock, and may lag while a scan runs. */
    default long estimate() {
        return count();
    }

    /** Gives the pass those present at the start, in batches of bounded size, until it wants no more. */
    default void scan(DeadLetterPass pass) {
        DeadLetterScans.byPages(
                this,
                pass,
                keys -> keys.stream().filter(this::replay).count(),
                keys -> keys.stream().filter(this::delete).count());
    }

    /** The letter with this key. */
    default Optional<DeadLetter> find(String key) {
        return DeadLetterScans.search(this, key);
    }

    /** As {@link #replay(String)}, with another body. */
    default boolean replay(String key, EditedBody body) {
        throw new TransportUnsupportedException("This transport cannot replay a dead letter with another body");
    }
}
