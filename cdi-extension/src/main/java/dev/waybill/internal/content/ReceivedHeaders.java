package dev.waybill.internal.content;

/** The limits of a message's headers: well above what a client may send, which leaves room for what brokers and tracing add. */
public final class ReceivedHeaders {
    public static final int MAX_COUNT = 256;
    public static final int MAX_BYTES = 64 * 1024;

    private ReceivedHeaders() {}
}
