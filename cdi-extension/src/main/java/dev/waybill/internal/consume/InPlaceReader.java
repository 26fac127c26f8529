package dev.waybill.internal.consume;

import dev.waybill.Settlement;
import dev.waybill.internal.time.DeadlineTimer;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.BooleanSupplier;

/** Reads events that are retried in this replica, since a trip through the broker would lose their place or their replica. */
abstract sealed class InPlaceReader extends QueueReader permits OrderedReader, BroadcastReader {
    /** Bounds the objects around small messages, which {@code max-buffered} does not count. */
    private static final int MOST_BEHIND_FAILURES = 100_000;

    final KeyedScheduler lines;
    private final DeadlineTimer wakeTimer;

    InPlaceReader(ActiveQueue queue, SettlementCounts counts, BooleanSupplier wanted) {
        this(
                queue,
                new KeyedScheduler(
                        queue.dispatcher(),
                        queue.breaker(),
                        queue.plan().policy().concurrency()),
                counts,
                wanted);
    }

    private InPlaceReader(ActiveQueue queue, KeyedScheduler lines, SettlementCounts counts, BooleanSupplier wanted) {
        super(queue, lines, counts, wanted);
        this.lines = lines;
        wakeTimer = new DeadlineTimer(queue.time(), Duration.ofNanos(1), this::wakeLines);
        lines.onWait(wakeTimer::runBy);
    }

    /** How many messages that cannot start it may hold beside its window. */
    abstract int allowance();

    /** Reads up to the limit on messages in hand, and schedules them. Returns whether there were any. */
    abstract boolean readInto(int window, int limit, boolean mayWait);

    @Override
    final boolean read(boolean mayWait) {
        awaitOrThrow(() -> hasRoom(mayWait) || (!mayWait && isHeldUp()));
        if (!wanted.getAsBoolean()) {
            return true;
        }
        int window = sizer.window();
        return hasRoom(mayWait) ? readInto(window, window + allowance(), mayWait) : !isHeldUp();
    }

    @Override
    final int resting() {
        return workers.inspect(lines::resting);
    }

    @Override
    final boolean isHeldUp() {
        UnsettledMessages unsettled = current();
        return unsettled != null && unsettled.count() > 0 && unsettled.count() == resting() && !hasRoom(unsettled, 1);
    }

    @Override
    final OptionalLong nextWake() {
        return workers.inspect(lines::nextWake);
    }

    @Override
    void tick() {
        super.tick();
        wakeTimer.repair();
    }

    /** Returns false, having done nothing, unless the outcome is a retry. */
    final boolean retryInPlace(HeldMessage message) {
        if (!(message.settlement() instanceof Settlement.Retry)) {
            return false;
        }
        long at = queue.time().nanoTime()
                + message.retryInPlace(queue.time().now()).toNanos();
        message.retryAt = OptionalLong.of(at);
        message.suspect = false;
        counts.retried.incrementAndGet();
        counts.delivered.incrementAndGet();
        return true;
    }

    /** What waits behind a failure, as far as memory allows. */
    final int behindFailures() {
        return Math.min(lines.behindFailures(), mostBehindFailures());
    }

    final int mostBehindFailures() {
        return (int) Math.min(sizer.spare(), MOST_BEHIND_FAILURES);
    }

    final List<HeldMessage> removeWaiting() {
        wakeTimer.cancel();
        return workers.removeWaiting();
    }

    private void wakeLines() {
        workers.update(() -> lines.wake(queue.time().nanoTime()));

        changed.wake();
    }

    /** While handlers have work, it waits for a part of the window, so that reads come in batches. */
    private boolean hasRoom(boolean mayWait) {
        UnsettledMessages unsettled = unsettled();
        int batch = Math.max(1, (sizer.window() - sizer.slots()) / (mayWait ? 4 : 2));
        return hasRoom(unsettled, unsettled.count() - lines.blocked() > sizer.slots() ? batch : 1);
    }

    private boolean hasRoom(UnsettledMessages unsettled, int wanted) {
        return sizer.window() + allowance() - unsettled.count() >= wanted;
    }
}
