package dev.waybill.internal.consume;

import static java.util.Objects.requireNonNull;

import dev.waybill.QueueInfo;
import dev.waybill.internal.dispatch.HandlerTimeout;
import dev.waybill.internal.threads.Signal;
import dev.waybill.internal.time.DeadlineTimer;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.Failures;
import dev.waybill.spi.Source;
import dev.waybill.spi.ThrottledLog;
import dev.waybill.spi.Transport;
import java.lang.System.Logger;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Moves one queue's messages from a source to its workers, as fast as they can start. One thread opens, reads and closes,
 * and may open again afterwards. Any thread may wake, abandon, repair or inspect it.
 */
abstract sealed class QueueReader implements WorkerPool.Owner permits EventReader, InPlaceReader, RequestReader {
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

    final SettlementCounts counts;
    private final DeadlineTimer timer;
    private final ThrottledLog failures = new ThrottledLog(LOG);
    private int announcedWindow;
    private @Nullable Transport declaredOn;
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

    /** Opening or reading has failed. */
    void failedToRead() {}

    /** Deals with the messages of a failed source that have not started. It may be called again. */
    abstract void salvage(UnsettledMessages broken);

    /** Opens a source, unless one is open. Returns false while another replica owns the queue. */
    final boolean open() {
        if (open != null) {
            return true;
        }
        scheduleTick();
        announcedWindow = 0;
        Transport transport = queue.connection().transport();
        Source source = openSource(transport);
        if (source == null) {
            return false;
        }
        declaredOn = null;
        UnsettledMessages unsettled;
        try {
            unsettled = new UnsettledMessages(
                    queue,
                    transport,
                    source,
                    new AckCoalescer(sizer::window, sizer.slots(), queue.time()),
                    changed,
                    counts);
            unsettled.keepAlive();
        } catch (RuntimeException | Error e) {
            source.close();
            throw e;
        }
        open = unsettled;
        opened(unsettled);
        return true;
    }

    /** Null while another replica owns the queue. */
    @Nullable
    Source openSource(Transport transport) {
        declare(transport);
        return transport.source(queue.plan().spec());
    }

    /** Once for each source, and not for each try of a replica that stands by. */
    final void declare(Transport transport) {
        if (!transport.equals(declaredOn)) {
            transport.declare(queue.plan().spec());
            declaredOn = transport;
        }
    }

    /** Waits until every message that was read has settled, or can only wait for a time to come. */
    final void awaitSettled() {
        awaitOrThrow(() -> unsettled().count() <= resting());
    }

    /** How many of the messages in hand can only wait for a time to come. */
    int resting() {
        return 0;
    }

    /** Whether it reads nothing now, although events may be due. */
    boolean isHeldUp() {
        return false;
    }

    /** When it next does something by itself, if it waits for a time to come. */
    OptionalLong nextWake() {
        return OptionalLong.empty();
    }

    /** Empty while any message is on its way. */
    final Optional<Rest> rest() {
        UnsettledMessages unsettled = open;
        if (unsettled == null) {
            return Optional.of(new Rest(queue.plan().name(), 0, false, OptionalLong.empty()));
        }
        int held = unsettled.count();
        return held <= resting() && isFlushed()
                ? Optional.of(
                        new Rest(queue.plan().name(), queue.plan().isBroadcast() ? 0 : held, isHeldUp(), nextWake()))
                : Optional.empty();
    }

    /** Closes the source after a failure. The broker brings back what it held, and running handlers go on. */
    final void discardSource(Throwable cause) {
        // The connection reports its own outages, once for all queues.
        if (queue.connection().trouble().isEmpty() && wanted.getAsBoolean()) {
            failures.warn(() -> "Reading " + queue.plan().name() + " failed: " + Failures.summary(cause));
        }
        declaredOn = null;
        failedToRead();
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
    final QueueStatus status(QueueInfo.State state, @Nullable String trouble) {
        UnsettledMessages unsettled = open;
        // The reading thread may not have noticed a failure yet, while the connection is already back.
        Throwable failure = unsettled == null || !wanted.getAsBoolean() ? null : unsettled.failure();
        Throwable cause = failure != null ? failure : workers.starvation();
        List<String> stuck = describeWorkers(Worker::stuck);
        String worst = cause == null ? trouble : Failures.summary(cause);
        if (stuck.size() >= queue.plan().policy().concurrency()) {
            worst = "every handler is stuck";
        }
        return new QueueStatus(
                queue,
                worst == null ? state : QueueInfo.State.FAILING,
                worst,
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
        queue.runs().add(batch);
        for (HeldMessage message : batch) {
            conclude(message);
        }
    }

    /** Deals with the outcome of a callback, on its worker's thread. */
    void conclude(HeldMessage message) {
        message.holder.settle(message);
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

    /** Null while it has no source. Any thread may ask. */
    final @Nullable UnsettledMessages current() {
        return open;
    }

    final boolean isAbandoned() {
        return abandoned;
    }

    /** Hands the events that are not yet due back to the broker, and returns the rest. */
    final List<HeldMessage> withoutEarly(List<HeldMessage> read) {
        List<HeldMessage> due = new ArrayList<>(read.size());
        for (HeldMessage message : read) {
            if (queue.dispatcher().postponeIfEarly(message)) {
                message.holder.settle(message);
            } else {
                due.add(message);
            }
        }
        if (due.size() < read.size()) {
            sizer.passed(read.size() - due.size());
        }
        return due;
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
        int limit = widened(window);
        return fetch(window, limit, limit, mayWait);
    }

    /** {@code limit} bounds the messages in hand, and {@code announced} those that the broker may push. */
    final List<Delivery> fetch(int window, int limit, int announced, boolean mayWait) {
        UnsettledMessages unsettled = unsettled();
        if (announced != announcedWindow) {
            unsettled.source().limit(announced);
            announcedWindow = announced;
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
        // No lambda: the JVM never links one again whose first use met a full heap.
        for (Worker worker : workers.workers()) {
            worker.enforce(now, timeout);
        }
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

    final List<String> describeWorkers(Function<Worker, Optional<String>> description) {
        return workers.workers().stream()
                .map(description)
                .flatMap(Optional::stream)
                .toList();
    }
}
