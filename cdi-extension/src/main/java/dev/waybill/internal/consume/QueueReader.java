package dev.waybill.internal.consume;

import static java.util.Objects.requireNonNull;

import dev.waybill.internal.dispatch.HandlerTimeout;
import dev.waybill.internal.threads.Signal;
import dev.waybill.internal.time.DeadlineTimer;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.Failures;
import dev.waybill.spi.ThrottledLog;
import java.lang.System.Logger;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Moves one queue's messages from a source to its workers, as fast as they can start. One thread opens, reads and closes,
 * and may open again afterwards. Any thread may wake, abandon, repair or inspect it.
 */
abstract sealed class QueueReader implements WorkerPool.Owner permits EventReader, RequestReader {
    private static final Logger LOG = System.getLogger(QueueReader.class.getName());
    private static final Duration SHORT_WAIT = Duration.ofMillis(100);
    private static final Duration LONG_WAIT = Duration.ofSeconds(1);
    private static final Duration LAST_FLUSH = Duration.ofMillis(500);
    private static final Duration LONGEST_TICK = Duration.ofSeconds(1);

    final ActiveQueue queue;
    final Signal changed = new Signal();
    final WindowSizer sizer;
    final WorkerPool workers;
    final BooleanSupplier wanted;

    private final SettlementCounts counts;
    private final DeadlineTimer timer;
    private final ThrottledLog failures = new ThrottledLog(LOG);
    private int announcedWindow;
    private volatile @Nullable UnsettledMessages open;
    private volatile boolean abandoned;

    /** {@code wanted} says whether the owner still wants messages. It calls {@link #interruptRead} when that ends. */
    QueueReader(ActiveQueue queue, Scheduler scheduler, SettlementCounts counts, BooleanSupplier wanted) {
        this.queue = queue;
        this.counts = counts;
        this.wanted = wanted;
        sizer = new WindowSizer(queue.plan(), queue.dispatcher().batchSize());
        workers = new WorkerPool(
                queue.plan().policy().concurrency(), scheduler, queue.threads().application(), queue.time(), this);
        timer = new DeadlineTimer(queue.time(), Duration.ofMillis(1), this::tick);
    }

    /** Connects a source that has just opened. */
    abstract void opened(UnsettledMessages unsettled);

    /** Waits for room, and reads once. Returns false only if the read came back empty. */
    abstract boolean read(boolean mayWait);

    /** Stops the broker's push, and deals with all that has not started. */
    abstract void stopIntake(@Nullable UnsettledMessages unsettled);

    /** Deals with the messages of a failed source that have not started. It may be called again. */
    abstract void salvage(UnsettledMessages broken);

    /** Opens a source, unless one is open. */
    final void open() {
        if (open == null) {
            scheduleTick();
            announcedWindow = 0;
            UnsettledMessages unsettled = new UnsettledMessages(
                    queue, new AckCoalescer(sizer::window, sizer.slots(), queue.time()), changed, counts);
            open = unsettled;
            opened(unsettled);
        }
    }

    /** Closes the source after a failure. The broker brings back what it held, and running handlers go on. */
    final void discardSource(Throwable cause) {
        // The connection reports its own outages, once for all queues.
        if (queue.connection().trouble().isEmpty() && wanted.getAsBoolean()) {
            failures.warn(() -> "Reading " + queue.plan().name() + " failed: " + Failures.summary(cause));
        }
        UnsettledMessages broken = open;
        if (broken != null) {
            broken.failed(cause);
            salvage(broken);
            broken.close();
            open = null;
        }
    }

    /** Stops reading, waits for the running handlers and their settlements, and closes the source. */
    final void close() {
        UnsettledMessages unsettled = open;
        stopIntake(unsettled);
        changed.await(() -> workers.isIdle() || abandoned);
        changed.await(() -> isFlushed() || abandoned);
        changed.await(this::isFlushed, LAST_FLUSH);
        timer.cancel();
        if (unsettled != null) {
            unsettled.close();
            open = null;
        }
    }

    /** Makes a waiting read return, so that its thread sees a change of state. */
    final void interruptRead() {
        changed.wake();
        UnsettledMessages unsettled = open;
        if (unsettled != null) {
            unsettled.source().wake();
        }
    }

    /** Gives up on running handlers: interrupts them, leaves their messages unsettled, and names them. */
    final List<String> abandon() {
        abandoned = true;
        changed.wake();
        return describeWorkers(Worker::abandon);
    }

    final void repair() {
        changed.wake();
        timer.repair();
        workers.repair();
        Throwable starvation = workers.starvation();
        if (starvation != null) {
            failures.warn(
                    () -> "No thread for a handler of " + queue.plan().name() + ": " + Failures.summary(starvation));
        }
    }

    /** {@code trouble} is the owner's, or null. */
    final QueueStatus status(@Nullable String trouble) {
        UnsettledMessages unsettled = open;
        // The reading thread may not have noticed a failure yet, while the connection is already back.
        Throwable failure = unsettled == null || !wanted.getAsBoolean() ? null : unsettled.failure();
        Throwable cause = failure != null ? failure : workers.starvation();
        List<String> stuck = describeWorkers(Worker::stuck);
        String worst = cause == null ? trouble : Failures.summary(cause);
        return new QueueStatus(
                queue,
                stuck.size() >= queue.plan().policy().concurrency() ? "every handler is stuck" : worst,
                stuck,
                unsettled == null ? 0 : unsettled.count());
    }

    @Override
    public boolean mayStart() {
        return !abandoned;
    }

    @Override
    public final void run(List<HeldMessage> batch, HandlerTimeout timeout) {
        if (batch.get(0).leaseLost) {
            timeout.end();
        } else {
            queue.dispatcher().dispatch(batch, timeout);
        }
    }

    @Override
    public final void finished(List<HeldMessage> batch, long nanos) {
        sizer.finished(batch.size(), nanos);
        for (HeldMessage message : batch) {
            message.holder.settle(message);
        }
    }

    @Override
    public final void fail(Throwable failure) {
        UnsettledMessages unsettled = open;
        if (unsettled != null) {
            unsettled.failed(failure);
        }
    }

    @Override
    public final void wake() {
        changed.wake();
    }

    final UnsettledMessages unsettled() {
        return requireNonNull(open);
    }

    /** Whether nothing is on its way to the broker or to an observer. */
    boolean isFlushed() {
        UnsettledMessages unsettled = open;
        return unsettled == null || unsettled.isFlushed();
    }

    /** Waits for the condition, or until messages are no longer wanted. Throws if the source has failed. */
    final void awaitOrThrow(BooleanSupplier condition) {
        UnsettledMessages unsettled = unsettled();
        changed.await(() -> condition.getAsBoolean() || !wanted.getAsBoolean() || unsettled.failure() != null);
        Throwable failure = unsettled.failure();
        if (failure != null) {
            throw failure instanceof RuntimeException unchecked ? unchecked : new IllegalStateException(failure);
        }
    }

    /** Asks for a part of the spare window, so that reads come in batches and still overlap with handlers. */
    final boolean hasRoom(int window, boolean mayWait) {
        return widened(window) - unsettled().count() >= Math.max(1, (window - sizer.slots()) / (mayWait ? 4 : 2));
    }

    final List<Delivery> fetch(int window, boolean mayWait) {
        UnsettledMessages unsettled = unsettled();
        int limit = widened(window);
        if (limit != announcedWindow) {
            unsettled.source().limit(limit);
            announcedWindow = limit;
        }
        // A read that may not wait takes several round trips on some brokers, so it asks for the whole window.
        int share = mayWait ? Math.max(sizer.slots(), window / 3) : window;
        int max = Math.max(1, Math.min(limit - unsettled.count(), share));
        // Not every source can be woken, and a stop should release held messages soon.
        Duration wait = unsettled.count() > 0 ? SHORT_WAIT : LONG_WAIT;
        List<Delivery> deliveries = unsettled.source().read(max, mayWait ? wait : Duration.ZERO);
        if (!deliveries.isEmpty()) {
            sizer.read(deliveries);
        }
        return deliveries;
    }

    /** Stops the broker's push, and returns what had arrived but was not read. */
    final List<HeldMessage> stopPush(@Nullable UnsettledMessages unsettled) {
        if (unsettled == null) {
            return List.of();
        }
        try {
            return unsettled.hold(unsettled.source().stopIntake());
        } catch (RuntimeException e) {
            unsettled.failed(e);
            return List.of();
        }
    }

    /** One timer serves all of the queue's leases and timeouts, so that a message needs none of its own. */
    void tick() {
        scheduleTick();
        long now = queue.time().nanoTime();
        long timeout = queue.plan().policy().handlerTimeout().toNanos();
        workers.workers().forEach(worker -> worker.enforce(now, timeout));
        UnsettledMessages unsettled = open;
        if (unsettled != null && !abandoned) {
            unsettled.renewSoon(now);
            unsettled.watchCopies();
        }
    }

    /**
     * A full broker takes no copies until its backlog has been consumed, so messages that wait for one must not use up
     * the window. It grows in steps, since RabbitMQ replaces its consumer for each.
     */
    private int widened(int window) {
        int heldUp = unsettled().heldUp();
        if (heldUp == 0) {
            return window;
        }
        return window + (int) Math.min(heldUp - heldUp % Math.max(1, window / 2), sizer.spare());
    }

    private void scheduleTick() {
        Duration shortest = Collections.min(
                List.of(queue.plan().spec().lease(), queue.plan().policy().handlerTimeout()));
        timer.runBy(queue.time().nanoTime() + Math.min(LONGEST_TICK.toNanos(), shortest.toNanos() / 4));
    }

    private List<String> describeWorkers(Function<Worker, Optional<String>> description) {
        return workers.workers().stream()
                .map(description)
                .flatMap(Optional::stream)
                .toList();
    }
}
