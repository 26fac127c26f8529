package dev.waybill.internal.dispatch;

import java.util.List;

/** Runs a handler for those of its messages that it has not handled before. */
public interface Once {
    /** For a queue with no inbox, which cannot tell. */
    Once UNCHECKED = (messages, handler) -> handler.handle(messages);

    /** Calls a handler. */
    interface Handler {
        void handle(List<? extends Received> fresh) throws Exception;
    }

    void run(List<? extends Received> messages, Handler handler) throws Exception;

    default boolean needsIds() {
        return false;
    }
}
