package dev.waybill;

/** Thrown by a request handler to give its caller a {@link MessageRemoteException} with this code and message. */
public class ReplyException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final String code;

    /** The code is 1 to 128 characters and not blank. */
    public ReplyException(String code, String message) {
        super(message);
        if (code.isBlank() || code.length() > 128) {
            throw new IllegalArgumentException("A reply code has 1 to 128 characters and is not blank");
        }
        this.code = code;
    }

    /** What the caller branches on. */
    public String code() {
        return code;
    }
}
