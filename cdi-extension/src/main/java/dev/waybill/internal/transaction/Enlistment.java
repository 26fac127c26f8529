package dev.waybill.internal.transaction;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/** What Waybill does when one transaction commits. */
public final class Enlistment {
    private final Queue<Supplier<Runnable>> publishes = new ConcurrentLinkedQueue<>();
    private final Map<Object, Runnable> afterCommit = new ConcurrentHashMap<>();
    private final AtomicLong heldBytes = new AtomicLong();
    private volatile boolean committing;

    /** How many bytes of events it holds, once it has these too. */
    public long weigh(int bytes) {
        return heldBytes.addAndGet(bytes);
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
