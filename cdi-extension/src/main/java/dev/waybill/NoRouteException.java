package dev.waybill;

/** No group has declared a queue for the pattern, so the broker kept nothing. */
public class NoRouteException extends MessagingException {
    private static final long serialVersionUID = 1L;

    /** The failure for one pattern. */
    public NoRouteException(String pattern) {
        super("Nothing consumes '" + pattern + "', so the message was not kept. Start its consumer first; "
                + "to let events drop, set waybill.client." + pattern + ".require-consumer=false");
    }
}
