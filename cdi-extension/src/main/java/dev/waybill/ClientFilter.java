package dev.waybill;

/** A bean that adds headers to every event and request. It runs on the caller's thread, in {@code @Priority} order. */
public interface ClientFilter {
    /** Sees one message before it is sent. Throwing fails the call. */
    void filter(OutboundMessage message);
}
