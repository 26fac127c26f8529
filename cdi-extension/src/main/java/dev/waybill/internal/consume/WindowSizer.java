package dev.waybill.internal.consume;

import dev.waybill.internal.plan.QueuePlan;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.QueueSpec;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * Sizes the window of held messages to what can start within half a second, within {@code prefetch} and {@code max-buffered}. It starts
 * small, since neither the handler's speed nor the messages' size is known yet.
 */
final class WindowSizer {
    private static final long HORIZON = TimeUnit.MILLISECONDS.toNanos(500);
    private static final int MAX_GROWTH = 8;

    private final int concurrency;
    private final int slots;
    private final QueueSpec.Limits limits;
    private long byTime;
    private long finished;
    private long busyNanos;
    private long largest;
    private long largestLately;
    private long readLately;
    private boolean measured;
    private volatile int window = 1;

    WindowSizer(QueuePlan plan, int batchSize) {
        concurrency = plan.policy().concurrency();
        limits = plan.spec().limits();
        slots = (int) Math.min((long) concurrency * batchSize, limits.prefetch());
        byTime = slots;
        largest = plan.policy().maxMessageSize();
        resize(true);
    }

    int window() {
        return window;
    }

    /** How many messages can run at once. */
    int slots() {
        return slots;
    }

    /** How many messages can start within half a second, whatever their size. */
    synchronized long byTime() {
        return byTime;
    }

    /** How many messages fit {@code max-buffered} beside the window. */
    synchronized long spare() {
        return Math.max(0, limits.maxBuffered() / largest - window);
    }

    synchronized void read(List<Delivery> deliveries) {
        for (Delivery delivery : deliveries) {
            largestLately = Math.max(largestLately, delivery.weight());
        }
        readLately += deliveries.size();
        if (largestLately > largest || readLately >= window || !measured) {
            measured = true;
            boolean grew = largestLately > largest;
            largest = Math.max(1, largestLately);
            largestLately = 0;
            readLately = 0;
            resize(grew);
        }
    }

    synchronized void finished(int messages, long nanos) {
        finished += messages;
        busyNanos += nanos;
        if (finished >= window || busyNanos / concurrency >= 2 * HORIZON) {
            double soon = (double) concurrency * HORIZON * finished / Math.max(1, busyNanos);
            byTime = Math.max(slots, Math.min((long) soon, (long) window * MAX_GROWTH));
            finished = 0;
            busyNanos = 0;
            resize(false);
        }
    }

    /** Messages were postponed as they were read. That took no worker's time, so it lets the window grow. */
    void passed(int messages) {
        finished(messages, 0);
    }

    /** Starts over, after handlers have stalled. */
    synchronized void reset() {
        byTime = slots;
        resize(true);
    }

    /** Ignores small changes, since RabbitMQ must replace a consumer to change its prefetch. */
    private void resize(boolean exactly) {
        long bySize = Math.max(1, limits.maxBuffered() / largest);
        int target = (int) Math.min(Math.min(byTime, bySize), limits.prefetch());
        boolean matters = target >= 2L * window
                || target <= window / 2
                || target == limits.prefetch()
                || window < slots
                || window > bySize;
        if (exactly || matters) {
            window = target;
        }
    }
}
