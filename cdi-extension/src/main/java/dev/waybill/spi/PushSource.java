package dev.waybill.spi;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A source that can hand requests to the core on the broker's own thread, which saves each a hand-over. It is optional,
 * and only for a source that {@link #takesAcks() takes no acknowledgements}.
 */
public interface PushSource extends Source {
    /**
     * From now on, passes each arrival to the sink. The sink does not block, and keeps to the queue's bounds itself. The
     * core goes on reading, for what came earlier and to learn of a failure.
     */
    void pushTo(Consumer<Delivery> sink);

    /** Gives the source a view of what it has pushed, so that it can move waiting requests to another replica. */
    default void watch(HeldRequests held) {}

    /** The requests that the core holds. Any thread may ask, and nothing blocks. */
    interface HeldRequests {
        /** How many more requests could start soon. */
        int room();

        /** How long the oldest request that has not started has waited, or 0. */
        long longestWaitNanos();

        /** Takes that request back, so that it will not run here. Null if there is none. */
        @Nullable
        Delivery takeBack();
    }
}
