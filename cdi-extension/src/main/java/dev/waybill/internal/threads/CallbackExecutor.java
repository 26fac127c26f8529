package dev.waybill.internal.threads;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Runs short tasks on as few threads as keep them moving. While tasks wait, one more thread is always on its way, so a
 * task that blocks delays no other.
 */
public final class CallbackExecutor implements Executor {
    private final Executor pool;
    private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
    private final AtomicBoolean starting = new AtomicBoolean();

    public CallbackExecutor(Executor pool) {
        this.pool = pool;
    }

    @Override
    public void execute(Runnable task) {
        tasks.add(task);
        if (!startThread()) {
            work();
        }
    }

    /** False if no thread could be had. */
    private boolean startThread() {
        if (!starting.get() && starting.compareAndSet(false, true)) {
            try {
                pool.execute(() -> {
                    starting.set(false);
                    work();
                });
            } catch (RuntimeException | Error noThread) {
                starting.set(false);
                return false;
            }
        }
        return true;
    }

    private void work() {
        for (Runnable task = tasks.poll(); task != null; task = tasks.poll()) {
            if (!tasks.isEmpty()) {
                startThread();
            }
            task.run();
        }
    }
}
