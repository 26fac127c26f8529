package dev.waybill.internal.dispatch;

import dev.waybill.InvalidMessageException;
import dev.waybill.Reasons;
import dev.waybill.spi.Text;
import org.jspecify.annotations.Nullable;

/** Why a message does not reach its handler, or a request gets no result. */
record Rejection(String reason, String detail, @Nullable InvalidMessageException invalid) {
    static final Rejection HANDLER_FAILED = new Rejection(Reasons.HANDLER_FAILED, "The handler failed", null);

    static Rejection invalid(String reason, InvalidMessageException cause) {
        return new Rejection(reason, Text.line(cause.getMessage()), cause);
    }

    static Rejection invalid(String reason, String detail) {
        return invalid(reason, new InvalidMessageException(detail));
    }
}
