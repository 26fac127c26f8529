package dev.waybill.rabbitmq;

import dev.waybill.spi.Delivery;
import dev.waybill.spi.ExclusiveSource;
import dev.waybill.spi.QueueSpec;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * Reads a queue under its {@link Ownership}.
 *
 * <p>A quorum queue puts returned messages behind those returned earlier, so an owner that took only some leaves them
 * rotated. But of two messages, the older has been delivered at least as often. So a stable sort by that count restores the
 * order.
 */
final class OwnedSource extends RabbitSource implements ExclusiveSource {
    private final Ownership ownership;
    private final long maxBuffered;
    private final ArrayDeque<Delivery> returned = new ArrayDeque<>();

    OwnedSource(QueueSpec queue, Context context, QueueKeeper keeper, Ownership ownership) throws IOException {
        super(
                queue,
                queue.name(),
                context,
                keeper,
                OrderedCredit.factory(queue, context.connection().version()));
        this.ownership = ownership;
        this.maxBuffered = queue.limits().maxBuffered();
    }

    /** Called once, before the first read. */
    void catchUp() {
        run(() -> {
            ((OrderedCredit) credit()).fetchReturned();
            List<Delivery> arrived = new ArrayList<>(takeArrived());
            if (!ownership.findsReturnCountsSkewed()) {
                arrived.sort(Comparator.comparingInt(Delivery::returns).reversed());
            }
            returned.addAll(arrived);
        });
    }

    @Override
    public List<Delivery> read(int max, Duration wait) {
        if (returned.isEmpty()) {
            return readAndAdjust(max, wait);
        }
        checkAlive();
        List<Delivery> read = new ArrayList<>();
        for (long bytes = 0; read.size() < max && bytes < maxBuffered && !returned.isEmpty(); ) {
            bytes += returned.element().weight();
            read.add(returned.remove());
        }
        return read;
    }

    @Override
    public Duration keepAlive() {
        checkAlive();
        return ownership.confirm();
    }

    @Override
    public boolean followsCleanStop() {
        return ownership.followsCleanStop();
    }

    /** Closing returns them together with the rest, which keeps their order. */
    @Override
    public void release(List<Delivery> unstarted) {}

    @Override
    public void close() {
        super.close();
        returned.forEach(unread -> ((RabbitDelivery) unread).discardBody());
    }

    @Override
    void afterClose() {
        ownership.end();
    }
}
