package dev.waybill;

import org.jspecify.annotations.Nullable;

/** What is known of a received message apart from its body. */
public interface MessageMetadata extends WithHeaders {
    /** The message's pattern; that of its handler, if the sender named none or used another routing key. */
    String pattern();

    /**
     * The sender's id, the same on every attempt. If it set none: the source and id of a CloudEvent, the queue's
     * {@code id-header}, the decoded payload's {@link MessageId}, or else null.
     */
    @Nullable
    String id();

    /**
     * What it is ordered by: the sender's {@link OrderingKey}, else a CloudEvent's {@code partitionkey}, else that of the
     * decoded payload, or else null.
     */
    default @Nullable String key() {
        return header("waybill-key");
    }

    /** 1 at first; one more after each failure and each lapsed lease. */
    int attempt();

    /** All headers, Waybill's own included. */
    Headers headers();
}
