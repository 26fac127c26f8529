package dev.waybill;

import java.time.Instant;
import java.util.Optional;

/**
 * A decoded message with its metadata. A handler may take it in place of the bare payload.
 *
 * @param <T> the payload's type
 */
public interface MessageContext<T> extends MessageMetadata {
    /** The decoded and validated payload. */
    T payload();

    /** The version of the selected contract. */
    int version();

    /** When the caller of a request stops waiting. Empty for events. */
    Optional<Instant> deadline();

    /** A value that middleware or a guard set. */
    <V> Optional<V> get(Local<V> local);
}
