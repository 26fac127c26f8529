package dev.waybill;

/**
 * A bean that admits or denies a message before it is decoded. Name it in {@link Guard}, or give it {@code @Priority}
 * to guard every handler.
 */
public interface DeliveryGuard {
    /** False makes an event a dead letter and answers a request with {@code denied}. Throwing is a handler failure. */
    boolean allows(InboundMessage message);
}
