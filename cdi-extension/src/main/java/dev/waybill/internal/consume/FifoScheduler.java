package dev.waybill.internal.consume;

import dev.waybill.internal.dispatch.Dispatcher;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Starts messages in the order of their arrival, and batches neighbours that the dispatcher can take together. */
final class FifoScheduler implements Scheduler {
    private final Dispatcher dispatcher;
    private final ArrayDeque<HeldMessage> waiting = new ArrayDeque<>();

    FifoScheduler(Dispatcher dispatcher) {
        this.dispatcher = dispatcher;
    }

    @Override
    public void add(HeldMessage message) {
        waiting.add(message);
    }

    @Override
    public boolean hasNext() {
        return !waiting.isEmpty();
    }

    @Override
    public List<HeldMessage> next() {
        HeldMessage first = waiting.remove();
        if (dispatcher.batchSize() == 1 || first.leaseLost) {
            return List.of(first);
        }
        List<HeldMessage> batch = new ArrayList<>(List.of(first));
        while (batch.size() < dispatcher.batchSize()
                && !waiting.isEmpty()
                && !waiting.element().leaseLost
                && dispatcher.together(first, waiting.element())) {
            batch.add(waiting.remove());
        }
        return batch;
    }

    /** No message waits for another here. */
    @Override
    public void finished(List<HeldMessage> batch) {}

    @Override
    public @Nullable HeldMessage oldest() {
        return waiting.peek();
    }

    @Override
    public List<HeldMessage> removeAll() {
        List<HeldMessage> all = new ArrayList<>(waiting);
        waiting.clear();
        return all;
    }
}
