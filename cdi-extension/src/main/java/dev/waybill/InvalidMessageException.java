package dev.waybill;

import org.jspecify.annotations.Nullable;

/** A payload, reply or header is malformed, invalid or too large. Sending it again cannot help. */
public class InvalidMessageException extends MessagingException {
    private static final long serialVersionUID = 1L;

    /** The message names what is wrong. */
    public InvalidMessageException(String message) {
        super(message);
    }

    /** The message names what is wrong. */
    public InvalidMessageException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
