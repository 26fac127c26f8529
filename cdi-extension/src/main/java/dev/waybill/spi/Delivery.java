package dev.waybill.spi;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** A message that a {@link Source} holds until it is settled. The core compares deliveries by identity. */
public interface Delivery extends WireMessage {
    /** 1 at first; one more after each retry and each lapsed lease; 1 again after a replay. */
    int attempt();

    /** How often it came back unsettled since it was last published, retried or replayed; or an upper bound of that. */
    int returns();

    /** What {@link Settled#postponedSince()} was when it was last retried. Null at first, and after a replay. */
    default @Nullable Instant postponedSince() {
        return Wire.postponedSince(this);
    }

    /** Where the answer to a request goes. Null for an event, and if the sender gave no usable address. */
    default @Nullable ReplyAddress replyTo() {
        return null;
    }

    /** How long a request had waited in this process when it was read, which counts against its timeout. */
    default long waitedNanos() {
        return 0;
    }
}
