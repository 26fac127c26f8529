package dev.waybill.internal.consume;

import dev.waybill.internal.time.Timekeeper;

/**
 * Pauses a millisecond between reads while events stream in a little slower than they are handled. Reading each as it
 * comes would wake two threads for every one. An event that comes alone is never delayed.
 */
final class ReadCoalescer {
    private static final long PAUSE_NANOS = 1_000_000;
    private static final int QUICK_READS_BEFORE_PAUSING = Integer.getInteger("x.reads", 8);
    private static final int EVENTS_WORTH_A_PAUSE = 8;
    private static final int QUICK_READS_AFTER_A_WASTED_PAUSE = 1000;

    private final Timekeeper time;
    private long lastRead;
    private int readsUntilPause = QUICK_READS_BEFORE_PAUSING;
    private boolean pausing;

    ReadCoalescer(Timekeeper time) {
        this.time = time;
    }

    void beforeRead() {
        if (pausing) {
            time.pause(PAUSE_NANOS);
        }
    }

    void afterRead(int asked, int got) {
        long now = time.nanoTime();
        boolean quick = now - lastRead < PAUSE_NANOS;
        lastRead = now;
        if (got == asked) {
            // There is a backlog, which makes batches by itself.
            pausing = false;
        } else if (pausing) {
            // A pause gains nothing if each event is sent only once the last has been handled.
            pausing = got >= EVENTS_WORTH_A_PAUSE;
            readsUntilPause = pausing ? 0 : QUICK_READS_AFTER_A_WASTED_PAUSE;
        } else {
            readsUntilPause = quick ? Math.max(0, readsUntilPause - 1) : QUICK_READS_BEFORE_PAUSING;
            pausing = readsUntilPause == 0;
        }
    }
}
