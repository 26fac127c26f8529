package dev.waybill.internal.dispatch;

/** Lets dispatch learn whether its handler was interrupted, by the handler timeout or by a stop. */
public interface HandlerTimeout {
    enum Interruption {
        NONE,
        TIMED_OUT,
        ABANDONED
    }

    /** Why the handler has been told to give up, if it has. */
    Interruption interruption();

    /** Says that the handler has returned: no interrupt comes after this, and none is left set. */
    Interruption end();
}
