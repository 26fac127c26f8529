package dev.waybill.internal.dispatch;

import dev.waybill.Settlement;
import java.util.List;

/** What a queue's workers hand their messages to. Thread-safe. */
public interface Dispatcher {
    /** The most messages that one callback takes. */
    int batchSize();

    /** Whether two messages may share a callback. */
    boolean together(ReceivedMessage first, ReceivedMessage next);

    /** Runs one callback, and leaves each message's outcome in {@link ReceivedMessage#settlement()}. */
    void dispatch(List<? extends ReceivedMessage> messages, HandlerTimeout handlerTimeout);

    /** Reports a dead letter that the broker has stored. */
    void stored(ReceivedMessage message, Settlement.Dead death);

    /** Reports a message that will not run, and that its transport cannot take back. For a request it does not block. */
    void dropped(ReceivedMessage message);
}
