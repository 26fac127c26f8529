package dev.waybill.internal.threads;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.IntSupplier;

/** Hands whatever has gathered to one flush at a time, in order. It holds no thread while idle. */
public final class Batcher<T> {
    /** What a batcher works for. */
    public interface Listener {
        /** Nothing is left to flush. */
        void idle();

        /** A flush threw, and its batch is not tried again. */
        void failed(Throwable failure);
    }

    private final Executor executor;
    private final Consumer<List<T>> flush;
    private final Listener listener;
    private final Consumer<IntSupplier> beforeFlush;
    private final Runnable drain = this::drain;
    private List<T> gathered = new ArrayList<>();
    private volatile boolean flushing;

    public Batcher(Executor executor, Consumer<List<T>> flush, Listener listener) {
        this(executor, flush, listener, size -> {});
    }

    /** {@code beforeFlush} may wait for more items. It is given the number that have gathered. */
    public Batcher(Executor executor, Consumer<List<T>> flush, Listener listener, Consumer<IntSupplier> beforeFlush) {
        this.executor = executor;
        this.flush = flush;
        this.listener = listener;
        this.beforeFlush = beforeFlush;
    }

    public void add(T item) {
        synchronized (this) {
            gathered.add(item);
            if (flushing) {
                return;
            }
            flushing = true;
        }
        try {
            executor.execute(drain);
        } catch (RuntimeException | Error noThread) {
            drain();
        }
    }

    public boolean isIdle() {
        return !flushing;
    }

    private void drain() {
        while (hasMore()) {
            try {
                flushNext();
            } catch (RuntimeException | Error e) {
                report(e);
            }
        }
        listener.idle();
    }

    private void flushNext() {
        try {
            beforeFlush.accept(this::size);
        } finally {
            flush.accept(take());
        }
    }

    private void report(Throwable failure) {
        try {
            listener.failed(failure);
        } catch (RuntimeException | Error ignored) {
            // The loop must reach its end, or no later item would start another.
        }
    }

    private synchronized boolean hasMore() {
        flushing = !gathered.isEmpty();
        return flushing;
    }

    private synchronized int size() {
        return gathered.size();
    }

    private synchronized List<T> take() {
        List<T> batch = gathered;
        gathered = new ArrayList<>();
        return batch;
    }
}
