package dev.waybill;

import org.jspecify.annotations.Nullable;

/** The broker cannot be reached, or cannot take the message now. Trying again later may help. */
public class TransportUnavailableException extends MessagingException {
    private static final long serialVersionUID = 1L;

    /** A failure with no cause. */
    public TransportUnavailableException(String message) {
        super(message);
    }

    /** A failure with its cause. */
    public TransportUnavailableException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
