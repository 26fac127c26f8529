package dev.waybill.nats;

import io.nats.client.JetStreamApiException;
import java.util.Optional;
import java.util.concurrent.Callable;

/** What the error codes of the JetStream API mean here. */
final class ApiErrors {
    static final int STREAM_EXISTS = 10058;
    static final int NO_MESSAGE = 10037;

    private static final int NO_PEERS = 10005;
    private static final int BODY_TOO_LARGE = 10054;
    private static final int HEADERS_TOO_LARGE = 10097;
    private static final int NOT_FOUND = 404;
    private static final int UNAVAILABLE = 503;

    private ApiErrors() {}

    static boolean mayPass(JetStreamApiException refusal) {
        return refusal.getErrorCode() == UNAVAILABLE
                || refusal.getErrorCode() == NOT_FOUND
                || refusal.getApiErrorCode() == NO_PEERS;
    }

    static boolean tooLarge(JetStreamApiException refusal) {
        return refusal.getApiErrorCode() == BODY_TOO_LARGE || refusal.getApiErrorCode() == HEADERS_TOO_LARGE;
    }

    /** The result of a call, or nothing if its stream, consumer or message does not exist. */
    static <T> Optional<T> ifFound(String what, Callable<T> call) {
        return ServerCalls.call(what, () -> {
            try {
                return Optional.of(call.call());
            } catch (JetStreamApiException e) {
                if (e.getErrorCode() == NOT_FOUND) {
                    return Optional.empty();
                }
                throw e;
            }
        });
    }
}
