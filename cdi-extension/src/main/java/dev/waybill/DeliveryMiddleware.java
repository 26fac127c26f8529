package dev.waybill;

/**
 * A bean that runs around guards, decoding and the handler, inside the request context. Name it in {@link Middleware},
 * or give it {@code @Priority} to wrap every handler.
 */
public interface DeliveryMiddleware {
    /**
     * Runs one delivery, normally by calling {@link DeliveryChain#proceed()}. Throwing is a handler failure.
     *
     * <p>Returning without proceeding, or after catching the handler's exception, acknowledges an event. The caller of
     * a request then gets {@code denied} or {@code handler-failed}.
     */
    void around(DeliveryChain chain) throws Exception;
}
