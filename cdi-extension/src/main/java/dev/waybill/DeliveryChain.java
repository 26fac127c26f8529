package dev.waybill;

import java.util.List;

/** The rest of a delivery, as {@link DeliveryMiddleware} sees it. */
public interface DeliveryChain {
    /** The message, or the first one of a batch. */
    default InboundMessage message() {
        return messages().get(0);
    }

    /** All messages of this delivery: one, unless the handler takes a {@link Batch}. */
    List<InboundMessage> messages();

    /**
     * Runs the remaining middleware, the guards and the handler, and waits for a stage that the handler returns. A denied
     * or invalid message throws nothing, so that middleware cannot swallow its rejection.
     *
     * @throws Exception what the handler threw
     */
    void proceed() throws Exception;
}
