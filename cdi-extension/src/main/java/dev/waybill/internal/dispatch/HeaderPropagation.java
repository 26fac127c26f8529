package dev.waybill.internal.dispatch;

import dev.waybill.Settlement;
import dev.waybill.internal.threads.PropagatedHeaders;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Gives the handlers and observers of a message those of its headers that {@code waybill.propagate-headers} names. */
public record HeaderPropagation(List<String> names, Dispatcher inner) implements Dispatcher {
    @Override
    public int batchSize() {
        return inner.batchSize();
    }

    /** What a batch sends carries one value of each header, so its messages must agree on them. */
    @Override
    public boolean together(ReceivedMessage first, ReceivedMessage next) {
        return inner.together(first, next) && headersOf(first).equals(headersOf(next));
    }

    @Override
    public boolean postponeIfEarly(ReceivedMessage message) {
        return inner.postponeIfEarly(message);
    }

    @Override
    public @Nullable String keyOf(ReceivedMessage message) {
        return inner.keyOf(message);
    }

    @Override
    public void dispatch(List<? extends ReceivedMessage> messages, HandlerTimeout handlerTimeout) {
        withHeadersOf(messages.get(0), () -> inner.dispatch(messages, handlerTimeout));
    }

    @Override
    public void stored(ReceivedMessage message, Settlement.Dead death) {
        withHeadersOf(message, () -> inner.stored(message, death));
    }

    @Override
    public void dropped(ReceivedMessage message) {
        withHeadersOf(message, () -> inner.dropped(message));
    }

    private void withHeadersOf(ReceivedMessage message, Runnable work) {
        try (PropagatedHeaders.Restorer restorer = PropagatedHeaders.use(headersOf(message))) {
            work.run();
        }
    }

    private Map<String, String> headersOf(ReceivedMessage message) {
        Map<String, String> headers = new HashMap<>();
        for (String name : names) {
            String value = message.delivery().header(name);
            if (value != null) {
                headers.put(name, value);
            }
        }
        return headers;
    }
}
