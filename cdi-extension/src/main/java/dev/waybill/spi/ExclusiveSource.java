package dev.waybill.spi;

import java.time.Duration;
import java.util.Set;

/**
 * The only reader of its queue. It gives its predecessors' unsettled events first, and all events in the queue's order. If
 * it cannot be sure of that any more, it throws.
 *
 * <p>The core retries in place, so it settles with a retry only an event that is not yet due. It calls {@link #release}
 * only just before {@link #close}, which frees the queue at once.
 */
public interface ExclusiveSource extends Source {
    /**
     * Extends this source's hold on the queue, and returns for how long nobody else can take it, counted from the call.
     * Throws if it is lost. Called at first, and then at least four times in each lease, beside the other methods.
     */
    Duration keepAlive();

    /** True if the last owner is known to have stopped cleanly. Only needed where that counts as a return. */
    default boolean followsCleanStop() {
        return false;
    }

    /**
     * For an outbox: until the next call, leaves the events unread whose {@link Wire#TOPIC}, or without one whose {@link
     * Wire#PATTERN}, is among these. Called by the thread that reads.
     */
    default void passOver(Set<String> destinations) {}
}
