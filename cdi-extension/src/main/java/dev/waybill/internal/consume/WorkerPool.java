package dev.waybill.internal.consume;

import dev.waybill.internal.dispatch.Dispatcher;
import dev.waybill.internal.threads.Signal;
import dev.waybill.spi.Failures;
import dev.waybill.spi.ThrottledLog;
import java.lang.System.Logger;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/**
 * The messages that wait to start, and the workers that take them in order. A worker stays for as long as there is
 * work, and calls in one more while more wait than it can soon finish, so that quick handlers use few threads.
 */
final class WorkerPool {
    private static final Logger LOG = System.getLogger(WorkerPool.class.getName());

    private static final long STANDBY_NANOS = 1_000_000;

    private enum Hire {
        NOBODY,
        WORKER,
        STANDBY
    }

    private final ActiveQueue queue;
    private final WindowSizer pace;
    private final Signal signal;
    private final BooleanSupplier mayStart;
    private final int concurrency;
    private final ThrottledLog faults = new ThrottledLog(LOG);
    private final ArrayDeque<HeldMessage> waiting = new ArrayDeque<>();
    private final Set<Worker> slots = new HashSet<>();
    private long taken;
    private boolean hiring;
    private boolean standingBy;

    WorkerPool(ActiveQueue queue, WindowSizer pace, Signal signal, BooleanSupplier mayStart) {
        this.queue = queue;
        this.pace = pace;
        this.signal = signal;
        this.mayStart = mayStart;
        this.concurrency = queue.plan().policy().concurrency();
    }

    void add(List<HeldMessage> messages) {
        synchronized (this) {
            waiting.addAll(messages);
        }
        hire();
    }

    synchronized List<HeldMessage> takeUnstarted() {
        List<HeldMessage> unstarted = new ArrayList<>(waiting);
        waiting.clear();
        return unstarted;
    }

    synchronized boolean idle() {
        return !hiring && slots.isEmpty() && waiting.isEmpty();
    }

    synchronized long longestWait(long now) {
        return waiting.isEmpty() ? 0 : now - waiting.element().receivedAt();
    }

    synchronized List<Worker> slots() {
        return List.copyOf(slots);
    }

    /** Calls in a worker if one is needed. Also retries a call that found no thread. */
    void hire() {
        start(reserve());
    }

    private synchronized Hire reserve() {
        if (hiring || waiting.isEmpty() || slots.size() >= concurrency || !mayStart.getAsBoolean()) {
            return Hire.NOBODY;
        }
        if (slots.isEmpty() || !pace.isBrief(waiting.size())) {
            hiring = true;
            return Hire.WORKER;
        }
        if (standingBy) {
            return Hire.NOBODY;
        }
        standingBy = true;
        return Hire.STANDBY;
    }

    private void start(Hire hire) {
        if (hire == Hire.NOBODY) {
            return;
        }
        try {
            if (hire == Hire.WORKER) {
                queue.threads().application().execute(() -> CallbackThreads.run(this::work));
            } else {
                queue.threads().internal().execute(this::standBy);
            }
        } catch (RuntimeException | Error e) {
            synchronized (this) {
                hiring &= hire != Hire.WORKER;
                standingBy &= hire != Hire.STANDBY;
            }
            faults.warn(() -> "No thread for a handler of " + queue.plan().name() + ": " + Failures.summary(e));
        }
    }

    /** Calls in a worker after all if nothing starts for a moment, as when a handler that was quick now blocks. */
    private void standBy() {
        Hire hire = Hire.NOBODY;
        for (boolean needed = true; needed; ) {
            long before;
            synchronized (this) {
                before = taken;
            }
            LockSupport.parkNanos(STANDBY_NANOS);
            synchronized (this) {
                needed = taken != before && !Thread.currentThread().isInterrupted();
                standingBy = needed;
                if (!needed && !waiting.isEmpty()) {
                    pace.doubt();
                    hire = reserve();
                }
            }
        }
        start(hire);
    }

    private void work() {
        Worker slot = new Worker();
        synchronized (this) {
            hiring = false;
            slots.add(slot);
        }
        long now = queue.time().nanoTime();
        while (true) {
            List<HeldMessage> batch;
            Hire another;
            synchronized (this) {
                if (waiting.isEmpty() || !mayStart.getAsBoolean()) {
                    slots.remove(slot);
                    break;
                }
                batch = take();
                taken++;
                slot.begin(batch.get(0), now);
                another = reserve();
            }
            start(another);
            run(batch, slot);
            long started = now;
            now = queue.time().nanoTime();
            pace.finished(batch.size(), now - started);
            for (HeldMessage message : batch) {
                message.holdings.settle(message);
            }
        }
        signal.wake();
    }

    private List<HeldMessage> take() {
        HeldMessage first = waiting.remove();
        Dispatcher dispatcher = queue.dispatcher();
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

    private void run(List<HeldMessage> batch, Worker slot) {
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
