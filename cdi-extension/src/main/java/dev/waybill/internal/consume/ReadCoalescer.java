package dev.waybill.internal.consume;

import java.util.concurrent.locks.LockSupport;

/**
 * Notices events that stream in a little slower than they are handled. Reading each as it comes would wake two threads
 * for every one, so the reader then pauses briefly between reads. An event that comes alone is never delayed.
 */
final class ReadCoalescer {
    private static final long PAUSE_NANOS = 1_000_000;
    private static final int STREAK = 8;
    private static final int WORTHWHILE = 8;
    private static final int PATIENCE_AFTER_A_WASTE = 1000;

    private long lastRead = System.nanoTime();
    private int readsUntilPause = STREAK;
    private boolean paused;

    void beforeRead() {
        if (paused) {
            LockSupport.parkNanos(PAUSE_NANOS);
        }
    }

    void afterRead(int asked, int got) {
        long now = System.nanoTime();
        boolean soon = now - lastRead < PAUSE_NANOS;
        lastRead = now;
        if (got == asked) {
            // There is a backlog, which makes batches by itself.
            paused = false;
        } else if (paused) {
            // Few came, as when each event is sent only once the last has been handled.
            paused = got >= WORTHWHILE;
            readsUntilPause = paused ? 0 : PATIENCE_AFTER_A_WASTE;
        } else {
            readsUntilPause = soon ? Math.max(0, readsUntilPause - 1) : STREAK;
            paused = readsUntilPause == 0;
        }
    }
}
