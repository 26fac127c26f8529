package dev.waybill.internal.client;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Sees each call of one client method. */
public interface SendTracer {
    /** Runs on the caller's thread before the message leaves, and may add headers. */
    Sending begin(Map<String, String> headers);

    /** One call. */
    interface Sending {
        /** The call has its outcome: a confirm, a reply, a place in a transaction, or a failure. */
        void end(@Nullable Throwable failure);

        /** Completes the caller's stage, in the context that the call was made in. */
        void resume(Runnable completion);
    }
}
