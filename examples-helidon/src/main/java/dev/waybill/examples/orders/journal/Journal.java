package dev.waybill.examples.orders.journal;

import dev.waybill.MessageMetadata;
import dev.waybill.examples.orders.contract.OrderClient;
import jakarta.enterprise.context.ApplicationScoped;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The latest things that happened to messages in this process. */
@ApplicationScoped
public class Journal {
    private static final int CAPACITY = 1000;

    private final Deque<Entry> entries = new ArrayDeque<>();

    /** One step in a message's life. The order is null if the sender did not name it in a header. */
    public record Entry(@Nullable String orderId, String pattern, int attempt, String what) {}

    /** Notes a step, and forgets the oldest when full. */
    public synchronized void add(MessageMetadata message, String what) {
        if (entries.size() == CAPACITY) {
            entries.removeFirst();
        }
        entries.addLast(new Entry(message.header(OrderClient.ORDER_ID), message.pattern(), message.attempt(), what));
    }

    /** Oldest first. */
    public synchronized List<Entry> entries() {
        return List.copyOf(entries);
    }
}
