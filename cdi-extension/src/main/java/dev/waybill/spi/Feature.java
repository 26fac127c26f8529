package dev.waybill.spi;

/** What a transport may offer beyond its {@link Capabilities}. Deployment refuses a handler that needs a missing one. */
public enum Feature {
    /** It has {@link Transport#tryOwn}. */
    ORDER,
    /** It has {@link Transport#listen}. */
    BROADCAST,
    /** It has {@link Transport#exists}. Without this, a pattern that is on a topic always keeps its own queue too. */
    LOOK_UP,
    /**
     * A retry with a {@link Settled#notBefore()} may have any delay. Without this, an event reaches its time in steps of
     * {@link QueueSpec#retryDelays()}.
     */
    ANY_DELAY
}
