package dev.waybill.internal.consume;

/** Which consumers the server holds back. */
public enum Pause {
    NONE,
    /** While it boots. Requests and drains go on, since the application's own start-up may wait for them. */
    EVENT_LOOPS,
    ALL;

    public boolean appliesTo(ActiveQueue queue) {
        return this == ALL || (this == EVENT_LOOPS && !queue.plan().spec().request());
    }
}
