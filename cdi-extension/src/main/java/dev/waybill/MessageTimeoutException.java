package dev.waybill;

/** No reply, confirm or room came in time. Unless the message says otherwise, the broker may have the message. */
public class MessageTimeoutException extends MessagingException {
    private static final long serialVersionUID = 1L;

    /** The message names what was awaited, and for how long. */
    public MessageTimeoutException(String message) {
        super(message);
    }
}
