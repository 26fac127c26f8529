package dev.waybill.internal.consume;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Decides which of a queue's waiting messages starts next. Its {@link WorkerPool} calls it under one lock. */
interface Scheduler {
    void add(HeldMessage message);

    /** Whether {@link #next} has something to give. */
    boolean hasNext();

    /** Removes the messages for one callback. */
    List<HeldMessage> next();

    /** The callback for these messages has ended, and their outcomes are known. */
    void finished(List<HeldMessage> batch);

    /** The message that has waited longest, or null if none waits. */
    @Nullable
    HeldMessage oldest();

    /** Removes all that wait, in queue order. */
    List<HeldMessage> removeAll();
}
