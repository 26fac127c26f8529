package dev.waybill;

/** Thrown by an event handler to make the event a dead letter at once. It is found among the causes of a wrapper. */
public class PermanentFailure extends RuntimeException {
    private static final long serialVersionUID = 1L;

    /** The message is stored with the dead letter. */
    public PermanentFailure(String message) {
        super(message);
    }

    /** The message is stored with the dead letter. */
    public PermanentFailure(String message, Throwable cause) {
        super(message, cause);
    }
}
