package dev.waybill.internal.consume;

import dev.waybill.internal.dispatch.HandlerTimeout;
import dev.waybill.internal.threads.NodeList;
import dev.waybill.internal.time.Timekeeper;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs one queue's callbacks, at most {@code concurrency} at once. A worker stays for as long as messages wait. Workers
 * start one after another, each started by the last, so quick handlers get through a burst on few threads.
 */
final class WorkerPool {
    /** The reader that the pool works for. */
    interface Owner {
        /** False while callbacks must not begin. */
        boolean mayStart();

        /** Runs one callback, on a worker's thread. */
        void run(List<HeldMessage> batch, HandlerTimeout timeout);

        /** A callback has ended, after so many nanoseconds. */
        void finished(List<HeldMessage> batch, long nanos);

        /** A worker failed outside a handler, so the outcome of its messages is unknown. */
        void fail(Throwable failure);

        /** A worker has left. */
        void wake();
    }

    private final int concurrency;
    private final Scheduler scheduler;
    private final Executor threads;
    private final Timekeeper time;
    private final Owner owner;
    private final Runnable work = this::work;
    private final NodeList<Worker> workers = new NodeList<>();
    private boolean starting;
    private volatile @Nullable Throwable startFailure;

    WorkerPool(int concurrency, Scheduler scheduler, Executor threads, Timekeeper time, Owner owner) {
        this.concurrency = concurrency;
        this.scheduler = scheduler;
        this.threads = threads;
        this.time = time;
        this.owner = owner;
    }

    void add(List<HeldMessage> messages) {
        update(() -> messages.forEach(scheduler::add));
    }

    /** Changes the scheduler under its lock, and starts a worker if that lets a message start. */
    void update(Runnable change) {
        synchronized (this) {
            change.run();
            if (!reserveStart()) {
                return;
            }
        }
        startWorker();
    }

    /** Reads the scheduler under its lock. */
    synchronized <T> T inspect(Supplier<T> reading) {
        return reading.get();
    }

    /** Starts a worker if messages wait for one, even if an earlier start was lost. */
    void repair() {
        synchronized (this) {
            starting = false;
            if (!reserveStart()) {
                return;
            }
        }
        startWorker();
    }

    synchronized List<HeldMessage> removeWaiting() {
        return scheduler.removeAll();
    }

    /** What would start next, or nothing. */
    synchronized List<HeldMessage> removeNext() {
        return scheduler.hasNext() ? scheduler.next() : List.of();
    }

    synchronized boolean isIdle() {
        return workers.size() == 0 && scheduler.oldest() == null;
    }

    synchronized long longestWait(long now) {
        HeldMessage oldest = scheduler.oldest();
        return oldest == null ? 0 : now - oldest.receivedAt();
    }

    synchronized List<Worker> workers() {
        List<Worker> all = new ArrayList<>();
        workers.forEach(all::add);
        return all;
    }

    /** Why messages wait with no worker at all, or null. */
    synchronized @Nullable Throwable starvation() {
        return workers.size() == 0 && scheduler.hasNext() ? startFailure : null;
    }

    private boolean reserveStart() {
        if (starting || workers.size() >= concurrency || !scheduler.hasNext() || !owner.mayStart()) {
            return false;
        }
        starting = true;
        return true;
    }

    private void startWorker() {
        try {
            threads.execute(work);
        } catch (RuntimeException | Error e) {
            synchronized (this) {
                starting = false;
                startFailure = e;
            }
        }
    }

    private void work() {
        NodeList.Node<Worker> self = null;
        try {
            self = enlist();
            if (self != null) {
                CallbackThreads.enter();
                runCallbacks(self);
            }
        } catch (RuntimeException | Error e) {
            leave(self);
            owner.fail(e);
        } finally {
            CallbackThreads.leave();
            owner.wake();
        }
    }

    /** Null if the pool is full, as it can be after a start that {@link #repair} took for lost. */
    private synchronized NodeList.@Nullable Node<Worker> enlist() {
        starting = false;
        startFailure = null;
        return workers.size() < concurrency ? workers.add(new Worker()) : null;
    }

    private synchronized void leave(NodeList.@Nullable Node<Worker> self) {
        if (self != null) {
            self.value().end();
            workers.remove(self);
        }
    }

    private void runCallbacks(NodeList.Node<Worker> self) {
        Worker worker = self.value();
        List<HeldMessage> batch = null;
        long now = time.nanoTime();
        while (true) {
            boolean startAnother;
            synchronized (this) {
                if (batch != null) {
                    scheduler.finished(batch);
                }
                // Under the same lock as the check, or a message added in between would count on this worker.
                if (!scheduler.hasNext() || !owner.mayStart()) {
                    workers.remove(self);
                    return;
                }
                batch = scheduler.next();
                worker.begin(batch.get(0), now);
                startAnother = reserveStart();
            }
            if (startAnother) {
                startWorker();
            }
            owner.run(batch, worker);
            long started = now;
            now = time.nanoTime();
            owner.finished(batch, now - started);
        }
    }
}
