package dev.waybill.internal.consume;

import static java.util.Objects.requireNonNullElse;

import dev.waybill.BroadcastGap;
import dev.waybill.MessagingException;
import dev.waybill.Settlement;
import dev.waybill.internal.threads.Batcher;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.Settled;
import dev.waybill.spi.Source;
import dev.waybill.spi.Transport;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Reads this replica's own copy of each event. Nobody else could run it, so it is acknowledged as it is read. */
final class BroadcastReader extends InPlaceReader {
    private final OverflowReporter overflow;
    private final Batcher<BroadcastGap> gaps;
    /** False only if it listens from the application's start, before which no cache was filled. */
    private volatile boolean mayHaveMissed;

    BroadcastReader(ActiveQueue queue, BooleanSupplier wanted) {
        super(queue, new SettlementCounts(), wanted);
        overflow = new OverflowReporter(queue, changed::wake);
        gaps = new Batcher<>(
                queue.threads().application(),
                several -> CallbackThreads.run(() -> several.stream().distinct().forEach(queue.observers()::fire)),
                overflow);
        mayHaveMissed = !queue.plan().policy().autostart();
    }

    @Override
    Source openSource(Transport transport) {
        return transport.listen(queue.plan().spec());
    }

    @Override
    void opened(UnsettledMessages unsettled) {
        unsettled.source().divertOverflow(event -> {
            overflow.add(event);
            reportGap();
        });
        if (mayHaveMissed) {
            reportGap();
        }
        mayHaveMissed = true;
    }

    @Override
    void failedToRead() {
        mayHaveMissed = true;
    }

    @Override
    int allowance() {
        return behindFailures();
    }

    @Override
    boolean readInto(int window, int limit, boolean mayWait) {
        UnsettledMessages unsettled = unsettled();
        List<Delivery> deliveries = fetch(window, limit, window, mayWait);
        List<HeldMessage> read = unsettled.hold(deliveries);
        if (!deliveries.isEmpty() && unsettled.source().takesAcks()) {
            var unused = unsettled
                    .source()
                    .settle(deliveries.stream()
                            .map(event -> new Settled(event, Settlement.ACK))
                            .toList());
        }
        List<HeldMessage> kept = new ArrayList<>(read.size());
        int room = mostBehindFailures() - lines.behindFailures();
        for (HeldMessage message : read) {
            boolean early = queue.dispatcher().postponeIfEarly(message);
            if (early && room-- <= 0) {
                // It would keep its place for up to a year, and events that are due need one.
                overflow.add(message.delivery());
                unsettled.forget(List.of(message));
            } else {
                message.orderKey = early && retryInPlace(message)
                        ? message
                        : requireNonNullElse(queue.dispatcher().keyOf(message), message);
                kept.add(message);
            }
        }
        workers.add(kept);
        return !deliveries.isEmpty();
    }

    @Override
    public boolean mayStart() {
        return wanted.getAsBoolean();
    }

    @Override
    void conclude(HeldMessage message) {
        if (!retryInPlace(message)) {
            message.holder.forget(List.of(message));
        }
    }

    /** The next source reports a gap, which covers what is dropped here. */
    @Override
    void stopIntake(@Nullable UnsettledMessages unsettled) {
        mayHaveMissed = true;
        var unused = removeWaiting();
    }

    /** What it has read is its own, and still runs, unless an Error may have left a line without its worker. */
    @Override
    void salvage(UnsettledMessages broken) {
        if (!(broken.failure() instanceof MessagingException)) {
            var unused = removeWaiting();
        }
    }

    @Override
    boolean isFlushed() {
        return super.isFlushed() && overflow.isIdle() && gaps.isIdle();
    }

    private void reportGap() {
        if (!queue.plan().handlers().isEmpty()) {
            queue.plan().spec().patterns().forEach(pattern -> gaps.add(new BroadcastGap(pattern)));
        }
    }
}
