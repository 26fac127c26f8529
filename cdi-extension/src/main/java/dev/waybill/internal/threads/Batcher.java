package dev.waybill.internal.threads;

import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/** Hands whatever has gathered to one flush at a time, without lingering. It holds no thread while idle. */
public final class Batcher<T> {
    private static final Logger LOG = System.getLogger(Batcher.class.getName());

    private final Executor executor;
    private final Consumer<List<T>> flush;
    private final Runnable onIdle;
    private List<T> gathered = new ArrayList<>();
    private volatile boolean busy;

    public Batcher(Executor executor, Consumer<List<T>> flush, Runnable onIdle) {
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

    private synchronized List<T> next() {
        if (gathered.isEmpty()) {
            busy = false;
            return List.of();
        }
        List<T> batch = gathered;
        gathered = new ArrayList<>();
        return batch;
    }
}
