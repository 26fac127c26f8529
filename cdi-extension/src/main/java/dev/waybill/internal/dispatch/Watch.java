package dev.waybill.internal.dispatch;

/** What may cut a running handler short. */
public interface Watch {
    enum Cut {
        NONE,
        TIMED_OUT,
        ABANDONED
    }

    /** Why the handler has been told to give up, if it has. */
    Cut cut();

    /** Says that the handler has returned: no interrupt comes after this, and none is left set. */
    Cut end();
}
