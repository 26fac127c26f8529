package dev.waybill.internal.client;

import dev.waybill.internal.connection.MessageIds;
import dev.waybill.internal.contract.ClientMethod;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The ids of the events of one call to an intercepted or decorated client. An event that is tried again keeps its id, so
 * that an inbox knows it if the first try arrived after all.
 */
public final class EventIds {
    private static final ThreadLocal<EventIds> CURRENT = new ThreadLocal<>();

    /**
     * {@code sentBefore} counts the equal events that this attempt has sent already, so that each keeps an id of its
     * own.
     */
    private record Event(List<@Nullable Object> content, int sentBefore) {}

    private final Map<Event, String> ids = new HashMap<>();
    private final Map<List<@Nullable Object>, Integer> sent = new HashMap<>();

    /** Runs what is inside the client's interceptors, once. */
    public @Nullable Object attempt(Callable<@Nullable Object> call) throws Exception {
        EventIds outer = CURRENT.get();
        synchronized (this) {
            sent.clear();
        }
        CURRENT.set(this);
        try {
            return call.call();
        } finally {
            if (outer == null) {
                CURRENT.remove();
            } else {
                CURRENT.set(outer);
            }
        }
    }

    static @Nullable EventIds current() {
        return CURRENT.get();
    }

    @Nullable
    Object send(
            ClientMethod method,
            byte @Nullable [] payload,
            @Nullable Object[] arguments,
            Function<String, @Nullable Object> sendWithId) {
        List<@Nullable Object> content = new ArrayList<>(Arrays.asList(arguments));
        if (payload != null) {
            // The payload itself may have no equals, or change between two events.
            content.set(method.payloadIndex(), ByteBuffer.wrap(payload));
        }
        content.add(method);
        String id;
        synchronized (this) {
            id = ids.computeIfAbsent(new Event(content, sent.getOrDefault(content, 0)), event -> MessageIds.next());
        }
        Object result = sendWithId.apply(id);
        synchronized (this) {
            sent.merge(content, 1, Integer::sum);
        }
        return result;
    }
}
