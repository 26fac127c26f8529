package dev.waybill.spi;

import dev.waybill.TransportUnavailableException;

/**
 * One group's queue refused an event that other groups may have stored, so each resend repeats it for them. An outbox then
 * sends copies with the header {@link Wire#PROBE} until there is room. A broker that drops a repeated id must not use it.
 */
public final class PartlyStoredException extends TransportUnavailableException {
    private static final long serialVersionUID = 1L;

    /** A refusal with its reason. */
    public PartlyStoredException(String message) {
        super(message);
    }
}
