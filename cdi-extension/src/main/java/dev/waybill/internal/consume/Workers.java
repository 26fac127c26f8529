package dev.waybill.internal.consume;

import dev.waybill.internal.dispatch.Dispatcher;
import dev.waybill.internal.report.Failures;
import dev.waybill.internal.report.ThrottledLog;
import dev.waybill.internal.threads.Signal;
import java.lang.System.Logger;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;

/**
 * The messages that wait to start, and the workers that take them in order. A worker stays for as long as there is
 * work, and calls in one more while messages wait, so that quick handlers use few threads.
 */
final class Workers {
    private static final Logger LOG = System.getLogger(Workers.class.getName());

    private final ServedQueue queue;
    private final Pace pace;
    private final Signal signal;
    private final BooleanSupplier mayStart;
    private final int concurrency;
    private final ThrottledLog faults = new ThrottledLog(LOG);
    private final ArrayDeque<Held> waiting = new ArrayDeque<>();
    private final Set<Slot> slots = new HashSet<>();
    private int hired;
    private boolean hiring;

    Workers(ServedQueue queue, Pace pace, Signal signal, BooleanSupplier mayStart) {
        this.queue = queue;
        this.pace = pace;
        this.signal = signal;
        this.mayStart = mayStart;
        this.concurrency = queue.plan().policy().concurrency();
    }

    void add(List<Held> messages) {
        synchronized (this) {
            waiting.addAll(messages);
        }
        hire();
    }

    synchronized List<Held> takeUnstarted() {
        List<Held> unstarted = new ArrayList<>(waiting);
        waiting.clear();
        return unstarted;
    }

    synchronized boolean idle() {
        return hired == 0 && waiting.isEmpty();
    }

    synchronized long longestWait(long now) {
        return waiting.isEmpty() ? 0 : now - waiting.element().receivedAt();
    }

    synchronized List<Slot> slots() {
        return List.copyOf(slots);
    }

    /** Calls in a worker if one is needed. Also retries a call that found no thread. */
    void hire() {
        if (reserve()) {
            startWorker();
        }
    }

    private synchronized boolean reserve() {
        if (hiring || hired >= concurrency || waiting.isEmpty() || !mayStart.getAsBoolean()) {
            return false;
        }
        hiring = true;
        hired++;
        return true;
    }

    private void startWorker() {
        try {
            queue.threads().application().execute(() -> Callbacks.run(this::work));
        } catch (RuntimeException | Error e) {
            synchronized (this) {
                hiring = false;
                hired--;
            }
            faults.warn(() -> "No thread for a handler of " + queue.plan().name() + ": " + Failures.summary(e));
        }
    }

    private void work() {
        Slot slot = new Slot();
        synchronized (this) {
            hiring = false;
            slots.add(slot);
        }
        long now = queue.time().nanoTime();
        while (true) {
            List<Held> batch;
            boolean another;
            synchronized (this) {
                if (waiting.isEmpty() || !mayStart.getAsBoolean()) {
                    slots.remove(slot);
                    hired--;
                    break;
                }
                batch = take();
                slot.begin(batch.get(0), now);
                another = reserve();
            }
            if (another) {
                startWorker();
            }
            run(batch, slot);
            long started = now;
            now = queue.time().nanoTime();
            pace.finished(batch.size(), now - started);
            for (Held message : batch) {
                message.holdings.settle(message);
            }
        }
        signal.wake();
    }

    private List<Held> take() {
        Held first = waiting.remove();
        Dispatcher dispatcher = queue.dispatcher();
        if (dispatcher.batchSize() == 1 || first.leaseLost) {
            return List.of(first);
        }
        List<Held> batch = new ArrayList<>(List.of(first));
        while (batch.size() < dispatcher.batchSize()
                && !waiting.isEmpty()
                && !waiting.element().leaseLost
                && dispatcher.together(first, waiting.element())) {
            batch.add(waiting.remove());
        }
        return batch;
    }

    private void run(List<Held> batch, Slot slot) {
        try {
            if (batch.get(0).leaseLost) {
                slot.end();
            } else {
                queue.dispatcher().dispatch(batch, slot);
            }
        } catch (RuntimeException | Error e) {
            // Not a handler's failure, so the outcome is unknown. A new source brings the messages back.
            slot.end();
            batch.get(0).holdings.fail(e);
        }
    }
}
