package dev.waybill.internal.consume;

import dev.waybill.internal.plan.QueuePlan;
import dev.waybill.internal.threads.Signal;
import dev.waybill.internal.time.Backoff;
import dev.waybill.internal.time.Timekeeper;
import dev.waybill.spi.Failures;
import dev.waybill.spi.ThrottledLog;
import java.lang.System.Logger;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One spell of reading a queue, as a loop or as part of a drain. One thread reads and then calls {@connection #finish}; any
 * thread may stop, abandon or inspect it.
 */
final class QueueRun {
    private static final Logger LOG = System.getLogger(QueueRun.class.getName());
    private static final long LONGEST_TICK = TimeUnit.SECONDS.toNanos(1);
    private static final long STALE = TimeUnit.MINUTES.toNanos(1);
    private static final Duration LAST_FLUSH = Duration.ofMillis(500);

    /** How a drain's turn at this queue ended. */
    enum Turn {
        EMPTY,
        WORKED,
        FAULT
    }

    private final ActiveQueue queue;
    private final SettlementCounts tally;
    private final BooleanSupplier spent;
    private final Signal signal = new Signal();
    private final WindowSizer pace;
    private final WorkerPool workers;
    private final ThrottledLog faults = new ThrottledLog(LOG);
    private volatile @Nullable Intake intake;
    private volatile @Nullable String trouble = "starting";
    private volatile Timekeeper.Alarm tick = Timekeeper.Alarm.NONE;
    private volatile boolean tried;
    private volatile boolean stale;
    private volatile boolean stopping;
    private volatile boolean abandoned;
    private volatile boolean finished;

    /** {@code spent} tells when a drain's budget is. */
    QueueRun(ActiveQueue queue, SettlementCounts tally, BooleanSupplier spent) {
        this.queue = queue;
        this.tally = tally;
        this.spent = spent;
        pace = new WindowSizer(queue.plan(), queue.dispatcher().batchSize());
        // Requests that were received still run at a stop: their callers wait, and nobody else may run them.
        boolean request = queue.plan().spec().request();
        workers = new WorkerPool(queue, pace, signal, () -> request ? !abandoned : !ending());
    }

    void loop() {
        scheduleTick();
        Backoff backoff = new Backoff();
        while (!ending()) {
            long reconnects = queue.connection().reconnects();
            try {
                step(true);
                backoff.reset();
            } catch (RuntimeException | Error e) {
                recover(e);
                // A new connection ends the pause, or the two backoffs would add up after an outage.
                queue.connection().awaitReconnect(reconnects, signal, this::ending, backoff.next());
            }
        }
        finish();
    }

    /** Reads until nothing is due or the turn is over, and waits until what it read has settled. */
    Turn turn(BooleanSupplier over) {
        if (!tried) {
            scheduleTick();
        }
        try {
            boolean worked = false;
            while (!ending() && !(worked && over.getAsBoolean()) && step(false)) {
                worked = true;
            }
            Intake open = intake;
            if (open != null) {
                awaitOrThrow(open, () -> open.holdings().count() == 0);
            }
            return worked || ending() ? Turn.WORKED : Turn.EMPTY;
        } catch (RuntimeException | Error e) {
            recover(e);
            return Turn.FAULT;
        }
    }

    /** Returns once the first attempt to open the source has ended, so that a subscription is in place. */
    void awaitTried(Duration limit) {
        signal.await(() -> tried || finished, limit);
    }

    void stop() {
        stopping = true;
        Intake open = intake;
        if (open != null) {
            open.holdings().source().wake();
        }
        signal.wake();
    }

    /** Gives up on running handlers: interrupts them, leaves their messages unsettled, and names them. */
    List<String> abandon() {
        abandoned = true;
        stop();
        return workers.slots().stream()
                .map(Worker::abandon)
                .flatMap(Optional::stream)
                .toList();
    }

    void finish() {
        Intake open = intake;
        try {
            if (queue.plan().spec().request()) {
                workers.add(open == null ? List.of() : open.stopPush());
            } else {
                giveUp(open == null ? workers.takeUnstarted() : open.recall());
            }
            signal.await(() -> workers.idle() || abandoned);
            if (open != null) {
                signal.await(() -> open.holdings().flushed() || abandoned);
                signal.await(open.holdings()::flushed, LAST_FLUSH);
            }
        } finally {
            finished = true;
            tick.cancel();
            if (open != null) {
                open.holdings().close();
            }
            signal.wake();
        }
    }

    QueueStatus status() {
        List<String> stuck = workers.slots().stream()
                .map(Worker::stuck)
                .flatMap(Optional::stream)
                .toList();
        boolean blocked = stuck.size() >= queue.plan().policy().concurrency();
        // The reader may not have noticed yet, while the link is already back.
        Intake open = intake;
        Throwable fault = open == null ? null : open.holdings().fault();
        String now = fault == null ? trouble : Failures.summary(fault);
        return new QueueStatus(
                queue,
                blocked ? "every handler is stuck" : now,
                stuck,
                open == null ? 0 : open.holdings().count());
    }

    private boolean ending() {
        return stopping || spent.getAsBoolean() || Thread.currentThread().isInterrupted();
    }

    /** Waits for room and reads once. Returns false only if the read came back empty. */
    private boolean step(boolean mayWait) {
        Intake open = open();
        awaitOrThrow(open, () -> open.hasRoom(mayWait) || stale);
        if (ending()) {
            return true;
        }
        if (stale) {
            stale = false;
            open.shed();
            return true;
        }
        return open.read(mayWait);
    }

    private Intake open() {
        Intake open = intake;
        if (open == null) {
            try {
                open = new Intake(queue, new UnsettledMessages(queue, pace, signal, tally), workers, pace);
                intake = open;
                trouble = null;
            } finally {
                tried = true;
                signal.wake();
            }
        }
        return open;
    }

    private void awaitOrThrow(Intake open, BooleanSupplier condition) {
        signal.await(
                () -> condition.getAsBoolean() || ending() || open.holdings().fault() != null);
        Throwable fault = open.holdings().fault();
        if (fault != null) {
            throw fault instanceof RuntimeException unchecked ? unchecked : new IllegalStateException(fault);
        }
    }

    private void recover(Throwable fault) {
        String summary = Failures.summary(fault);
        trouble = summary;
        // The link reports its own outages, once for all queues.
        if (queue.connection().trouble().isEmpty() && !stopping) {
            faults.warn(() -> "Reading " + queue.plan().name() + " failed: " + summary);
        }
        Intake broken = intake;
        intake = null;
        if (broken != null) {
            broken.holdings().fail(fault);
            if (queue.canRelease()) {
                workers.takeUnstarted();
            } else {
                workers.add(broken.stopPush());
            }
            broken.holdings().close();
        }
    }

    private void giveUp(List<HeldMessage> unstarted) {
        if (queue.canRelease()) {
            if (!unstarted.isEmpty()) {
                unstarted.get(0).holdings.release(unstarted);
            }
        } else {
            CallbackThreads.run(() -> unstarted.forEach(queue.dispatcher()::dropped));
        }
    }

    private void scheduleTick() {
        QueuePlan plan = queue.plan();
        long period = Math.min(
                LONGEST_TICK,
                Math.min(
                                plan.spec().lease().toNanos(),
                                plan.policy().handlerTimeout().toNanos())
                        / 4);
        tick = queue.time().schedule(period, this::tick);
    }

    /** One timer for all of the queue's leases and timeouts, so that a message costs none. */
    private void tick() {
        if (finished) {
            return;
        }
        scheduleTick();
        long now = queue.time().nanoTime();
        workers.slots()
                .forEach(slot ->
                        slot.enforce(now, queue.plan().policy().handlerTimeout().toNanos()));
        workers.hire();
        Intake open = intake;
        if (open != null && !abandoned) {
            open.holdings().renewSoon(now);
        }
        if (queue.canRelease() && pace.window() > pace.slots() && workers.longestWait(now) > STALE) {
            stale = true;
        }
        signal.wake();
    }
}
