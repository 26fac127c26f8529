package dev.waybill.internal.transaction;

import dev.waybill.MessagingException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What Waybill does when one transaction commits. */
public final class Enlistment {
    private final Queue<Supplier<Runnable>> publishes = new ConcurrentLinkedQueue<>();
    private final Map<Object, Runnable> afterCommit = new ConcurrentHashMap<>();
    private final Map<Object, Long> heldBytes = new HashMap<>();
    private volatile @Nullable RuntimeException failure;
    private volatile boolean committing;

    /**
     * Adds an event's bytes to its sender's total for this transaction. The check sees the new total first, and may
     * throw.
     */
    public synchronized void weigh(Object sender, int bytes, LongConsumer check) {
        long sum = heldBytes.getOrDefault(sender, 0L) + bytes;
        check.accept(sum);
        heldBytes.put(sender, sum);
    }

    /** Makes the commit fail. */
    public void fail(RuntimeException cause) {
        failure = cause;
    }

    void checkWhole() {
        if (failure != null) {
            throw new MessagingException("An event of this transaction was not published", failure);
        }
    }

    /** {@code publish} sends an event and returns the wait for its confirm. */
    public void hold(Supplier<Runnable> publish) {
        publishes.add(publish);
        if (committing) {
            publishAll();
        }
    }

    /** Runs one action for each key. */
    public void afterCommit(Object key, Runnable action) {
        afterCommit.putIfAbsent(key, action);
    }

    /** Sends all that is held, and throws unless all is confirmed. */
    void publishAll() {
        checkWhole();
        committing = true;
        List<Runnable> confirms = new ArrayList<>();
        for (Supplier<Runnable> publish = publishes.poll(); publish != null; publish = publishes.poll()) {
            confirms.add(publish.get());
        }
        confirms.forEach(Runnable::run);
    }

    void committed() {
        afterCommit.values().forEach(Runnable::run);
        afterCommit.clear();
    }
}
