package dev.waybill.internal.dispatch;

import java.util.List;

/** Runs a handler for those of its messages that it has not handled before. */
public interface Deduplicator {
    /** For a queue with no inbox, which cannot tell. */
    Deduplicator UNCHECKED = (messages, handler) -> handler.handle(messages);

    /** Calls a handler. */
    interface Handler {
        void handle(List<? extends ReceivedMessage> fresh) throws Exception;
    }

    void run(List<? extends ReceivedMessage> messages, Handler handler) throws Exception;

    default boolean needsIds() {
        return false;
    }
}
