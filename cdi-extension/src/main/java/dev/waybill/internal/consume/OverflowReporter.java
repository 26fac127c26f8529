package dev.waybill.internal.consume;

import dev.waybill.internal.dispatch.ReceivedMessage;
import dev.waybill.internal.threads.Batcher;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.Failures;
import dev.waybill.spi.ThrottledLog;
import java.lang.System.Logger;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Takes the events that a subscription has no room for to the {@link Undeliverable} observers, off the broker's thread. If
 * those fall behind too, by another {@code max-buffered}, events are dropped, since memory would run out otherwise.
 */
final class OverflowReporter implements Batcher.Listener {
    private static final Logger LOG = System.getLogger(OverflowReporter.class.getName());

    private final ActiveQueue queue;
    private final Runnable onIdle;
    private final Batcher<Delivery> batcher;
    private final AtomicLong bytes = new AtomicLong();
    private final ThrottledLog losses = new ThrottledLog(LOG);

    OverflowReporter(ActiveQueue queue, Runnable onIdle) {
        this.queue = queue;
        this.onIdle = onIdle;
        batcher = new Batcher<>(queue.threads().application(), this::report, this);
    }

    boolean isIdle() {
        return batcher.isIdle();
    }

    void add(Delivery event) {
        if (bytes.get() >= queue.plan().spec().limits().maxBuffered()) {
            losses.warn(
                    () -> "An event for " + queue.plan().name() + " was lost: its buffer is full, and so is that of "
                            + "the Undeliverable observers; make them quicker, or use a durable transport");
        } else {
            batcher.add(event);
            bytes.addAndGet(event.weight());
        }
    }

    @Override
    public void idle() {
        onIdle.run();
    }

    @Override
    public void failed(Throwable failure) {
        losses.warn(() -> "Events for " + queue.plan().name() + " were lost: " + Failures.summary(failure));
    }

    private void report(List<Delivery> events) {
        try {
            long now = queue.time().nanoTime();
            CallbackThreads.run(
                    () -> events.forEach(event -> queue.dispatcher().dropped(new ReceivedMessage(event, now))));
        } finally {
            for (int i = 0; i < events.size(); i++) {
                bytes.addAndGet(-events.get(i).weight());
            }
        }
    }
}
