package dev.waybill.internal.dispatch;

import dev.waybill.InvalidMessageException;
import dev.waybill.internal.report.Text;
import org.jspecify.annotations.Nullable;

/** Why a message will not reach its handler. */
record Rejection(String reason, String detail, @Nullable InvalidMessageException invalid) {
    static Rejection invalid(String reason, InvalidMessageException cause) {
        return new Rejection(reason, Text.line(cause.getMessage()), cause);
    }

    static Rejection invalid(String reason, String detail) {
        return invalid(reason, new InvalidMessageException(detail));
    }
}
