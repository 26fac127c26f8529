package dev.waybill.tck;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waybill.DeadLetter;
import dev.waybill.Headers;
import dev.waybill.RawMessage;
import dev.waybill.Settlement;
import dev.waybill.Undeliverable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A dead letter, or the {@link Undeliverable} that takes its place. */
@SuppressWarnings("ArrayRecordComponent") // Only ever compared field by field.
record Rejected(
        String reason, String error, int attempts, @Nullable String id, Headers headers, byte[] bytes) {
    static Rejected of(DeadLetter letter) {
        return new Rejected(
                letter.reason(), letter.error(), letter.attempts(), letter.id(), letter.headers(), letter.bytes());
    }

    /** Empty for an event that would have been retried. */
    static Stream<Rejected> of(Undeliverable event) {
        RawMessage message = event.message();
        return event.settlement() instanceof Settlement.Dead dead
                ? Stream.of(new Rejected(
                        dead.reason(),
                        dead.error(),
                        message.attempt(),
                        message.id(),
                        message.headers(),
                        message.bytes()))
                : Stream.empty();
    }

    String body() {
        return new String(bytes, UTF_8);
    }
}
