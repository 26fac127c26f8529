package dev.waybill.internal.consume;

import dev.waybill.internal.dispatch.ReceivedMessage;
import dev.waybill.internal.threads.Batcher;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.QueueSpec;
import dev.waybill.spi.ThrottledLog;
import java.lang.System.Logger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/**
 * Takes what a subscription has no room for to the {@connection Undeliverable} observers, off the broker's thread. If they fall
 * behind too, by another {@code max-buffered}, the only choices left are to drop or to run out of memory.
 */
final class OverflowReporter implements Consumer<Delivery> {
    private static final Logger LOG = System.getLogger(OverflowReporter.class.getName());
    private static final int BYTES_OF_OBJECTS = 512;

    private final ActiveQueue queue;
    private final Batcher<Delivery> batcher;
    private final AtomicLong bytes = new AtomicLong();
    private final ThrottledLog drops = new ThrottledLog(LOG);

    OverflowReporter(ActiveQueue queue, Runnable onIdle) {
        this.queue = queue;
        batcher = new Batcher<>(
                queue.threads().application(), batch -> CallbackThreads.run(() -> batch.forEach(this::report)), onIdle);
    }

    boolean idle() {
        return batcher.idle();
    }

    @Override
    public void accept(Delivery delivery) {
        QueueSpec spec = queue.plan().spec();
        if (spec.request()) {
            drops.warn(() -> "A request for " + queue.plan().name() + " found its buffer full and was dropped; "
                    + "raise its concurrency, prefetch or max-buffered");
        } else if (bytes.get() >= spec.limits().maxBuffered()) {
            drops.warn(() -> "An event for " + queue.plan().name() + " was lost: its buffer is full, and so is that of "
                    + "the Undeliverable observers; make them quicker, or use a durable transport");
        } else {
            bytes.addAndGet(weight(delivery));
            batcher.add(delivery);
        }
    }

    private void report(Delivery delivery) {
        queue.dispatcher().dropped(new ReceivedMessage(delivery, queue.time().nanoTime()));
        bytes.addAndGet(-weight(delivery));
    }

    private static long weight(Delivery delivery) {
        return delivery.weight() + BYTES_OF_OBJECTS;
    }
}
