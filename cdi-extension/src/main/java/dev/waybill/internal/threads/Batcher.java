package dev.waybill.internal.threads;

import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.IntPredicate;

/** Hands whatever has gathered to one flush at a time. It holds no thread while idle. */
public final class Batcher<T> {
    private static final Logger LOG = System.getLogger(Batcher.class.getName());

    private static final long PAUSE_NANOS = 1_000_000;
    private static final int MAX_PAUSES = 4;

    private final Executor executor;
    private final Consumer<List<T>> flush;
    private final Runnable onIdle;
    private final IntPredicate mayGather;
    private List<T> gathered = new ArrayList<>();
    private volatile boolean busy;

    public Batcher(Executor executor, Consumer<List<T>> flush, Runnable onIdle) {
        this(executor, flush, onIdle, count -> false);
    }

    /** {@code mayGather} says whether so many items can wait a few milliseconds for more, because nothing waits for them. */
    public Batcher(Executor executor, Consumer<List<T>> flush, Runnable onIdle, IntPredicate mayGather) {
        this.mayGather = mayGather;
        this.executor = executor;
        this.flush = flush;
        this.onIdle = onIdle;
    }

    public void add(T item) {
        synchronized (this) {
            gathered.add(item);
            if (busy) {
                return;
            }
            busy = true;
        }
        try {
            executor.execute(this::drain);
        } catch (RuntimeException | Error noThread) {
            drain();
        }
    }

    public boolean idle() {
        return !busy;
    }

    private void drain() {
        for (List<T> batch = next(); !batch.isEmpty(); batch = next()) {
            try {
                flush.accept(batch);
            } catch (RuntimeException | Error e) {
                LOG.log(Level.ERROR, "A flush failed", e);
            }
        }
        onIdle.run();
    }

    private List<T> next() {
        for (int pause = 0; pause < MAX_PAUSES && size() > 0 && mayGather.test(size()); pause++) {
            LockSupport.parkNanos(PAUSE_NANOS);
        }
        return take();
    }

    private synchronized int size() {
        return gathered.size();
    }

    private synchronized List<T> take() {
        if (gathered.isEmpty()) {
            busy = false;
            return List.of();
        }
        List<T> batch = gathered;
        gathered = new ArrayList<>();
        return batch;
    }
}
