package dev.waybill;

import org.jspecify.annotations.Nullable;

/** A failure to send, or to get an answer. An interrupted call throws this class itself and keeps the interrupt. */
public class MessagingException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    /** A failure with no cause. */
    public MessagingException(String message) {
        super(message);
    }

    /** A failure with its cause. */
    public MessagingException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
