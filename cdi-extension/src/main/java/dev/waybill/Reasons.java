package dev.waybill;

/** Why a message became a dead letter, and the codes of {@link MessageRemoteException} that Waybill itself sends. */
public final class Reasons {
    /** An event failed on its last attempt. */
    public static final String ATTEMPTS_EXHAUSTED = "attempts-exhausted";
    /** An event's handler threw {@link PermanentFailure}. */
    public static final String PERMANENT_FAILURE = "permanent-failure";
    /** An event kept coming back unsettled. */
    public static final String CRASH_LOOP = "crash-loop";
    /** Parsing, validation or the conversion of a header failed. */
    public static final String INVALID_PAYLOAD = "invalid-payload";
    /** The body is larger than {@code max-message-size}, the headers pass their limits, or a reply is larger than the broker takes. */
    public static final String TOO_LARGE = "too-large";
    /** A guard denied the message. */
    public static final String DENIED = "denied";
    /** The queue has no handler for the pattern. */
    public static final String UNHANDLED = "unhandled";
    /** The pattern has no handler for the version or content. */
    public static final String UNSUPPORTED_CONTRACT = "unsupported-contract";
    /** The queue has an inbox, and the event has no id. */
    public static final String MISSING_ID = "missing-id";
    /** The broker can never take an event from the outbox. */
    public static final String REFUSED = "refused";
    /** A request's handler threw. */
    public static final String HANDLER_FAILED = "handler-failed";
    /** A request came back after a crash, and may or may not have run. */
    public static final String OUTCOME_UNKNOWN = "outcome-unknown";

    /** A request did not run, since {@code max-buffered} bytes of others were waiting. It is safe to send again. */
    public static final String OVERLOADED = "overloaded";

    private Reasons() {}
}
