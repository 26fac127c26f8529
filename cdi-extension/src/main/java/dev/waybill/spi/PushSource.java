package dev.waybill.spi;

import java.util.function.Consumer;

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
}
