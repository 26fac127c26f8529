package dev.waybill;

import java.time.Instant;
import java.util.Optional;

/** A message on its way to a handler, as middleware and guards see it. */
public interface InboundMessage extends RawMessage {
    /** The version of the selected contract. */
    int version();

    /** When the caller of a request stops waiting. Empty for events. */
    Optional<Instant> deadline();

    /** A value that earlier middleware or guards set. */
    <V> Optional<V> get(Local<V> local);

    /** Sets a value for later middleware, guards and the handler of this delivery. */
    <V> void set(Local<V> local, V value);
}
