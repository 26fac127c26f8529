package dev.waybill.nats;

import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

/**
 * Bounds the bytes that all of a connection's open pulls have asked for. The server writes a pull's messages at once, and
 * drops a client that is 64 MiB behind, by default.
 */
final class PullBudget {
    private static final int TOTAL_BYTES = 32 << 20;
    /** Idle readers hold their shares while they wait, so the rest is kept for messages that exceed a share. */
    private static final int SHARED_BYTES = 24 << 20;

    private final Semaphore free = new Semaphore(TOTAL_BYTES, true);
    private final AtomicInteger readers = new AtomicInteger();

    /** Counts a reader that makes one pull at a time. */
    void join() {
        readers.incrementAndGet();
    }

    void leave() {
        readers.decrementAndGet();
    }

    long share() {
        return SHARED_BYTES / Math.max(1, readers.get());
    }

    /** Runs a pull of so many bytes. It waits for other pulls at most, and each of those ends by itself. */
    <T> T spend(long bytes, Supplier<T> pull) {
        int permits = (int) Math.min(bytes, TOTAL_BYTES);
        free.acquireUninterruptibly(permits);
        try {
            return pull.get();
        } finally {
            free.release(permits);
        }
    }
}
