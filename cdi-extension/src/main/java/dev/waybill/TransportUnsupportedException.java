package dev.waybill;

/** The transport has no such feature: no requests, no queue to drain, or no dead letters. */
public class TransportUnsupportedException extends MessagingException {
    private static final long serialVersionUID = 1L;

    /** The message names the transport and the feature. */
    public TransportUnsupportedException(String message) {
        super(message);
    }
}
