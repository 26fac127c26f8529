package dev.waybill.rabbitmq;

import java.io.IOException;

/** Gives the broker room to push one queue's messages to a source. */
interface Credit {
    /** Takes effect at once or at the next {@link #adjust}. */
    void limit(int window) throws IOException;

    /** Starts a consumer if there is none, and resizes its prefetch if that is due. */
    void adjust() throws IOException;

    /** Whether {@link #adjust} should follow a settlement. */
    boolean isBelowTarget();

    /** Cancels the consumers, where that is safe. On return, all their deliveries have reached the sink. */
    void stop() throws IOException;

    /** Fetches up to {@code max} waiting messages into the sink. Returns false if there surely was none. */
    boolean pull(int max) throws IOException;
}
