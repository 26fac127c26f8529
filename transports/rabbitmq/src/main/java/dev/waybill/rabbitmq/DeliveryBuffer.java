package dev.waybill.rabbitmq;

import dev.waybill.MessagingException;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.Failures;
import dev.waybill.spi.PushBuffer;
import dev.waybill.spi.QueueSpec;
import dev.waybill.spi.ThrottledLog;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * Deliveries that wait to be read, in order, with the bodies beyond {@code max-buffered} on disk. One thread adds at a
 * time, and one reads.
 *
 * <p>RabbitMQ grants credit only by count, so a window that was sized for small messages can fill with large ones.
 * Handing those back would mix their order and make a request count as redelivered, and not reading the socket would
 * stall every other queue.
 */
final class DeliveryBuffer {
    private static final System.Logger LOG = System.getLogger(DeliveryBuffer.class.getName());

    private final QueueSpec queue;
    private final long maxBytes;
    private final PushBuffer<RabbitDelivery> buffer = new PushBuffer<>();
    /** These arrived after all that are in the buffer. */
    private final Queue<RabbitDelivery> overflow = new ConcurrentLinkedQueue<>();

    private final Spool spool = new Spool();
    private final ThrottledLog spoolFaults = new ThrottledLog(LOG);
    /** Lets a delivery skip the check of the buffer's size, unless the last one filled it. */
    private volatile boolean wasFull;

    private volatile boolean closed;

    DeliveryBuffer(QueueSpec queue) {
        this.queue = queue;
        this.maxBytes = queue.limits().maxBuffered();
    }

    /** Returns whether more than {@code max-buffered} now waits. */
    boolean add(RabbitDelivery delivery) {
        if (overflow.isEmpty() && !(wasFull && buffer.holds(Integer.MAX_VALUE, maxBytes))) {
            boolean full = buffer.add(delivery) > maxBytes;
            wasFull = full;
            return full;
        }
        try {
            delivery.moveTo(spool);
        } catch (IOException e) {
            spoolFaults.warn(() -> "Messages of RabbitMQ queue '" + queue.name()
                    + "' stay in memory beyond max-buffered (" + Failures.summary(e)
                    + "). Make java.io.tmpdir writable, or lower the prefetch");
        }
        overflow.add(delivery);
        if (closed) {
            close();
        }
        buffer.wake();
        return true;
    }

    /** Takes up to {@code max} deliveries. Their bodies exceed {@code max-buffered} by one message at most. */
    List<Delivery> take(int max, Duration wait) {
        boolean overflowing = !overflow.isEmpty();
        List<Delivery> buffered = buffer.take(max, overflowing ? Duration.ZERO : wait);
        if (!overflowing || !buffered.isEmpty()) {
            return buffered;
        }
        List<Delivery> taken = new ArrayList<>();
        long bytes = 0;
        for (Iterator<RabbitDelivery> older = overflow.iterator();
                taken.size() < max && bytes <= maxBytes && older.hasNext(); ) {
            RabbitDelivery next = older.next();
            bytes += next.weight();
            taken.add(next);
        }
        // Removed last: once the overflow is empty, new deliveries go to the buffer, and none may overtake another.
        taken.forEach(each -> overflow.poll());
        return taken;
    }

    /** Takes all, after the consumers have stopped. Bodies stay on disk until they are read. */
    List<Delivery> takeAll() {
        List<Delivery> taken = new ArrayList<>(buffer.takeAll());
        while (!overflow.isEmpty()) {
            taken.add(overflow.remove());
        }
        return taken;
    }

    void wake() {
        buffer.wake();
    }

    void fail(MessagingException cause) {
        buffer.fail(cause);
    }

    /** Frees the disk of what was never taken, and of what still arrives. */
    void close() {
        closed = true;
        for (RabbitDelivery left = overflow.poll(); left != null; left = overflow.poll()) {
            left.discardBody();
        }
    }
}
