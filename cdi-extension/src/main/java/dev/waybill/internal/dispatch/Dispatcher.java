package dev.waybill.internal.dispatch;

import dev.waybill.Settlement;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a queue's workers hand their messages to. Thread-safe. */
public interface Dispatcher {
    /** The most messages that one callback takes. */
    int batchSize();

    /** Whether two messages may share a callback. */
    boolean together(ReceivedMessage first, ReceivedMessage next);

    /** Postpones an event that is not yet due, and returns whether it did. Called once, by the thread that reads. */
    boolean postponeIfEarly(ReceivedMessage message);

    /** What a message must keep its order with, or null if it has no key. Called once, by the thread that reads. */
    @Nullable
    String keyOf(ReceivedMessage message);

    /** Runs one callback, and leaves each message's outcome in {@link ReceivedMessage#settlement()}. */
    void dispatch(List<? extends ReceivedMessage> messages, HandlerTimeout handlerTimeout);

    /** Reports a dead letter that the broker has stored. */
    void stored(ReceivedMessage message, Settlement.Dead death);

    /** Reports a message that will not run, and that its transport cannot take back. For a request it does not block. */
    void dropped(ReceivedMessage message);
}
