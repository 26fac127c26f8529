package dev.waybill.internal.client;

import dev.waybill.internal.plan.ClientPlan;
import dev.waybill.internal.threads.Signal;
import java.time.Duration;

/** Bounds the count and bytes of one pattern's messages in flight. */
final class Window {
    private final ClientPlan plan;
    private final Signal freed = new Signal();
    private int count;
    private long bytes;

    Window(ClientPlan plan) {
        this.plan = plan;
    }

    boolean enter(int size, Duration wait) throws InterruptedException {
        return freed.awaitInterruptibly(() -> tryEnter(size), wait);
    }

    void leave(int size) {
        synchronized (this) {
            count--;
            bytes -= size;
        }
        freed.wake();
    }

    private synchronized boolean tryEnter(int size) {
        if (count >= plan.maxInFlight() || bytes + size > plan.maxBuffered()) {
            return false;
        }
        count++;
        bytes += size;
        return true;
    }
}
