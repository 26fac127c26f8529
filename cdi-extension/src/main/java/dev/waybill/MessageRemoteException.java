package dev.waybill;

/** The other side answered a request with an error. */
public class MessageRemoteException extends MessagingException {
    private static final long serialVersionUID = 1L;

    private final String code;

    /** The code and message are the other side's. */
    public MessageRemoteException(String code, String message) {
        super(message);
        this.code = code;
    }

    /** One of {@link Reasons}, or the code of a {@link ReplyException}. */
    public String code() {
        return code;
    }
}
