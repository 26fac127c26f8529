package dev.waybill.nats;

import io.nats.client.impl.Headers;
import org.jspecify.annotations.Nullable;

/** A message of a dead stream, with its headers still encoded. */
@SuppressWarnings("ArrayRecordComponent") // Never compared, and a copy would cost.
record DeadEntry(long sequence, Headers headers, byte[] body) {
    static DeadEntry of(long sequence, @Nullable Headers headers, byte @Nullable [] body) {
        return new DeadEntry(sequence, headers == null ? new Headers() : headers, body == null ? new byte[0] : body);
    }
}
