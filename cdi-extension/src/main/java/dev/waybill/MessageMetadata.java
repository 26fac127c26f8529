package dev.waybill;

import org.jspecify.annotations.Nullable;

/** What is known of a received message apart from its body. */
public interface MessageMetadata extends WithHeaders {
    /** The message's pattern; that of its queue, if the sender named none. */
    String pattern();

    /** The sender's id, the same on every attempt. Null if a foreign sender set none. */
    @Nullable
    String id();

    /** 1 at first; one more after each failure and each lapsed lease. */
    int attempt();

    /** All headers, Waybill's own included. */
    Headers headers();
}
