package dev.waybill.internal.consume;

import dev.waybill.internal.time.DeadlineTimer;
import dev.waybill.spi.Delivery;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Reads events in competition with other replicas. Those that have not started go back to the broker, or to the observers if it keeps no queue. */
final class EventReader extends QueueReader {
    private static final long LONGEST_WAIT_NANOS = TimeUnit.MINUTES.toNanos(1);

    private final OverflowReporter overflow;
    private CrashLoopDetector crashLoops = new CrashLoopDetector();
    private volatile boolean stalled;
    private final DeadlineTimer nextTry;
    /** Whether it has released its window for a tripped breaker. */
    private volatile boolean tripped;

    EventReader(ActiveQueue queue, SettlementCounts counts, BooleanSupplier wanted) {
        super(queue, new FifoScheduler(queue.dispatcher()), counts, wanted);
        overflow = new OverflowReporter(queue, changed::wake);
        nextTry = new DeadlineTimer(queue.time(), Duration.ofNanos(1), changed::wake);
    }

    @Override
    void opened(UnsettledMessages unsettled) {
        crashLoops = new CrashLoopDetector();
        unsettled.source().divertOverflow(overflow::add);
    }

    @Override
    boolean read(boolean mayWait) {
        awaitOrThrow(() -> (tripped ? mayTry(mayWait) : hasRoom(window(), mayWait))
                || stalled
                || tripped != queue.breaker().isTripped());
        if (!wanted.getAsBoolean()) {
            return true;
        }
        if (tripped != queue.breaker().isTripped()) {
            followBreaker();
            return true;
        }
        if (isHeldUp()) {
            return false;
        }
        if (stalled) {
            // Another replica may be free to run what waits here.
            stalled = false;
            sizer.reset();
            stopIntake(unsettled());
            return true;
        }
        List<Delivery> deliveries = fetch(window(), mayWait);
        schedule(deliveries, mayWait);
        return !deliveries.isEmpty();
    }

    @Override
    boolean isHeldUp() {
        return queue.breaker().isTripped() && !queue.breaker().mayTry();
    }

    @Override
    OptionalLong nextWake() {
        return isHeldUp() ? OptionalLong.of(queue.breaker().nextTry()) : OptionalLong.empty();
    }

    @Override
    void stopIntake(@Nullable UnsettledMessages unsettled) {
        List<HeldMessage> unstarted = workers.removeWaiting();
        unstarted.addAll(stopPush(unsettled));
        if (!queue.canRelease()) {
            CallbackThreads.run(() -> unstarted.forEach(queue.dispatcher()::dropped));
        } else if (unsettled != null) {
            releaseUncounted(unsettled, unstarted);
        }
    }

    @Override
    void salvage(UnsettledMessages broken) {
        if (queue.canRelease()) {
            broken.release(workers.removeWaiting());
        } else {
            workers.add(stopPush(broken));
        }
    }

    @Override
    public boolean mayStart() {
        return wanted.getAsBoolean() && (tripped || !queue.breaker().isTripped());
    }

    @Override
    boolean isFlushed() {
        return super.isFlushed() && overflow.isIdle();
    }

    @Override
    void tick() {
        super.tick();
        if (queue.canRelease()
                && sizer.window() > sizer.slots()
                && workers.longestWait(queue.time().nanoTime()) > LONGEST_WAIT_NANOS) {
            stalled = true;
            changed.wake();
        }
    }

    private void followBreaker() {
        if (!tripped) {
            sizer.reset();
            stopIntake(unsettled());
        }
        tripped = !tripped;
    }

    /** A drain does not wait for the next try. */
    private boolean mayTry(boolean mayWait) {
        if (unsettled().count() > 0) {
            return false;
        }
        if (mayWait && isHeldUp()) {
            nextTry.runBy(queue.breaker().nextTry());
            return false;
        }
        return true;
    }

    private void schedule(List<Delivery> deliveries, boolean waited) {
        List<HeldMessage> messages = withoutEarly(unsettled().hold(deliveries));
        if (crashLoops.isIsolating()) {
            crashLoops.afterIsolatedRead(deliveries, waited);
        } else if (queue.canRelease() && !messages.isEmpty() && CrashLoopDetector.anySuspect(deliveries)) {
            isolate(messages);
            return;
        }
        workers.add(messages);
    }

    /**
     * Releases the suspect along with its neighbours. Where a release counts as a return, it then gains two for each
     * crash and they gain one, so it reaches the limit well before them. But RabbitMQ 3.10 puts what is released behind
     * what a crash returned, so the cause could stay just outside the window, and gain no more than they do. To break that
     * cycle, the first message runs instead at every second return.
     */
    private void isolate(List<HeldMessage> justRead) {
        UnsettledMessages unsettled = unsettled();
        List<HeldMessage> unstarted = workers.removeWaiting();
        unstarted.addAll(justRead);
        unstarted.addAll(stopPush(unsettled));
        crashLoops.isolate(unstarted.size());
        int kept = unsettled.count() == 1 || unstarted.get(0).delivery().returns() % 2 == 0 ? 1 : 0;
        unsettled.release(unstarted.subList(kept, unstarted.size()));
        workers.add(unstarted.subList(0, kept));
    }

    /**
     * RabbitMQ counts a release as a return, so enough clean stops would look like a crash loop. An event that has
     * gathered a few returns is postponed instead, which starts that count again and uses no attempt.
     */
    private void releaseUncounted(UnsettledMessages unsettled, List<HeldMessage> unstarted) {
        List<HeldMessage> released = new ArrayList<>(unstarted.size());
        for (HeldMessage message : unstarted) {
            if (CrashLoopDetector.isNearlySuspect(message.delivery()) && unsettled.failure() == null) {
                message.postpone(queue.plan().retryDelay(1), queue.time().now());
                unsettled.settle(message);
            } else {
                released.add(message);
            }
        }
        unsettled.release(released);
    }

    private int window() {
        return crashLoops.isIsolating() || tripped ? 1 : sizer.window();
    }
}
