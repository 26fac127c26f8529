package dev.waybill.internal.threads;

import dev.waybill.spi.Failures;
import dev.waybill.spi.ThrottledLog;
import java.lang.System.Logger;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * One thread that asks each part of the engine, twice a second, to restart whatever of it has stopped. An
 * {@link OutOfMemoryError} can strike anywhere, even in the catch block that deals with it, so no part relies on its own
 * error handling alone. It runs on real time, since the timer is among the things that it watches.
 */
public final class Supervisor {
    private static final Logger LOG = System.getLogger(Supervisor.class.getName());
    private static final long PERIOD_NANOS = TimeUnit.MILLISECONDS.toNanos(500);
    private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

    /** A part of the engine with threads or timers of its own. */
    public interface Supervised {
        /** Restarts what should be running and is not. It does not block, and does nothing to a healthy part. */
        void repair();
    }

    private final Set<Supervised> parts = new CopyOnWriteArraySet<>();
    private final ThrottledLog failures = new ThrottledLog(LOG);
    private final Thread thread;
    private boolean started;

    public Supervisor(ThreadFactory threads) {
        thread = threads.newThread(this::run);
    }

    /** The thread starts with the first part. */
    public synchronized void supervise(Supervised part) {
        parts.add(part);
        if (!started) {
            thread.start();
            started = true;
        }
    }

    @SuppressWarnings("Interruption") // The thread is this class's own, and runs nothing that blocks.
    public void close() {
        thread.interrupt();
    }

    /** Repeats a clean-up until it completes, or the thread is interrupted. This method itself allocates nothing. */
    public static void retryUntilDone(Runnable cleanUp) {
        do {
            try {
                cleanUp.run();
                return;
            } catch (RuntimeException | Error e) {
                LockSupport.parkNanos(RETRY_NANOS);
            }
        } while (!Thread.currentThread().isInterrupted());
    }

    private void run() {
        Runnable round = () -> parts.forEach(this::repair);
        LockSupport.parkNanos(PERIOD_NANOS);
        while (!Thread.currentThread().isInterrupted()) {
            retryUntilDone(round);
            LockSupport.parkNanos(PERIOD_NANOS);
        }
    }

    private void repair(Supervised part) {
        try {
            part.repair();
        } catch (RuntimeException | Error e) {
            failures.warn(() -> "A part of the engine could not be restarted yet: " + Failures.summary(e));
        }
    }
}
