package dev.waybill.nats;

import dev.waybill.TransportUnavailableException;

/** The connection had ended before the client took the message, and that loss has been reported. */
final class NotSentException extends TransportUnavailableException {
    private static final long serialVersionUID = 1L;

    NotSentException() {
        super("The connection to NATS has ended");
    }
}
