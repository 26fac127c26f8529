package dev.waybill.nats;

import io.nats.client.JetStreamApiException;
import io.nats.client.api.ApiResponse;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What the error codes of the JetStream API mean here. */
final class ApiErrors {
    static final int STREAM_EXISTS = 10058;
    static final int NO_MESSAGE = 10037;

    static final int ACK_PENDING_TOO_HIGH = 10121;
    static final int SIZE_REQUIRED = 10113;

    private static final Pattern LIMIT = Pattern.compile(" of (\\d{1,18})");
    private static final int NO_STORAGE = 10047;
    private static final int NOT_ENABLED = 10039;
    private static final int ACCOUNT_FULL = 10002;
    private static final int SERVER_FULL = 10023;
    private static final int TOO_MANY_STREAMS = 10027;
    private static final int STORE_FAILED = 10077;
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

    static boolean isTemporary(ApiResponse<?> refusal) {
        return refusal.getErrorCode() == UNAVAILABLE && refusal.getApiErrorCode() != NOT_ENABLED;
    }

    /** Whether a stream, its account or its server had no room. Consuming events may make some. */
    static boolean isFull(@Nullable Throwable failure) {
        if (failure instanceof JetStreamApiException refusal) {
            return Set.of(ACCOUNT_FULL, SERVER_FULL, TOO_MANY_STREAMS, STORE_FAILED)
                            .contains(refusal.getApiErrorCode())
                    || cannotReserve(refusal);
        }
        return failure != null && isFull(failure.getCause());
    }

    /** Whether a stream of the wanted size does not fit. A cluster says so in the text of a more general error. */
    static boolean cannotReserve(JetStreamApiException refusal) {
        return refusal.getApiErrorCode() == NO_STORAGE
                || (refusal.getApiErrorCode() == NO_PEERS && refusal.toString().contains("insufficient storage"));
    }

    /** The limit that a refusal such as "Exceeded MaxRequestBatch of 100" names, which only its text has. */
    static OptionalLong limitIn(String text) {
        Matcher limit = LIMIT.matcher(text);
        return limit.find() ? OptionalLong.of(Long.parseLong(limit.group(1))) : OptionalLong.empty();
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
