package dev.waybill.internal.consume;

import dev.waybill.DrainSummary;
import dev.waybill.EventConsumer;
import dev.waybill.TransportUnsupportedException;
import dev.waybill.internal.threads.Signal;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;

/** The states of an {@connection EventConsumer}. */
final class ConsumerHandle implements EventConsumer {
    private enum State {
        IDLE,
        STARTED,
        DRAINING,
        STOPPED
    }

    private final List<ActiveQueue> queues;
    private final ConsumerRegistry owner;
    private final Signal changed = new Signal();
    private State state = State.IDLE;
    private List<QueueRun> runs = List.of();
    private Runnable stopRuns = () -> {};
    private boolean looping;
    private volatile int readers;

    ConsumerHandle(List<ActiveQueue> queues, ConsumerRegistry owner) {
        this.queues = queues;
        this.owner = owner;
    }

    @Override
    public void start() {
        if (!mayStart()) {
            return;
        }
        queues.forEach(queue -> queue.connection().open());
        List<QueueRun> loops;
        synchronized (this) {
            if (!mayStart() || !begin(State.STARTED, List.of(), () -> {})) {
                return;
            }
            followPause();
            loops = runs;
        }
        for (int i = 0; i < loops.size(); i++) {
            loops.get(i).awaitTried(queues.get(i).connection().plan().connectTimeout());
        }
    }

    @Override
    public DrainSummary drainOnce(Duration budget) {
        if (budget.isNegative()) {
            throw new IllegalArgumentException("A drain's budget cannot be negative: " + budget);
        }
        for (ActiveQueue queue : queues) {
            if (!queue.canRelease()) {
                throw new TransportUnsupportedException("The "
                        + queue.connection().plan() + " keeps no queue, so '"
                        + queue.plan().spec().pattern() + "' cannot be drained; use start(), or a durable transport");
            }
        }
        checkIdle();
        Drain drain = new Drain(queues, budget, owner.time());
        queues.forEach(queue -> queue.connection().open());
        CompletableFuture<DrainSummary> summary = new CompletableFuture<>();
        synchronized (this) {
            checkIdle();
            if (!begin(State.DRAINING, drain.runs(), drain::stop)) {
                checkIdle();
            }
            followPause();
            // On a thread of its own, so that no read joins the caller's transaction.
            read(() -> {
                try {
                    summary.complete(drain.run());
                } catch (RuntimeException | Error e) {
                    summary.completeExceptionally(e);
                }
            });
        }
        if (!changed.await(summary::isDone)) {
            drain.stop();
        }
        try {
            return summary.join();
        } finally {
            endDrain();
        }
    }

    @Override
    public void stop() {
        signalStop();
        if (!CallbackThreads.inside()) {
            changed.await(this::quiet);
        }
    }

    synchronized void signalStop() {
        state = State.STOPPED;
        stopRuns.run();
        if (quiet()) {
            owner.forget(this);
        }
    }

    /** Ends its reading as a stop does, or begins it again once the handlers from before the pause have finished. */
    synchronized void followPause() {
        if (isPaused()) {
            looping = false;
            stopRuns.run();
        } else if (state == State.STARTED && !looping && quiet()) {
            List<QueueRun> loops = queues.stream()
                    .map(queue -> new QueueRun(queue, new SettlementCounts(), () -> false))
                    .toList();
            looping = true;
            runs = loops;
            stopRuns = () -> loops.forEach(QueueRun::stop);
            loops.forEach(loop -> read(loop::loop));
        }
    }

    boolean awaitQuiet(Duration limit) {
        return changed.await(this::quiet, limit);
    }

    synchronized List<String> abandon() {
        return runs.stream().flatMap(run -> run.abandon().stream()).toList();
    }

    synchronized List<QueueStatus> status() {
        return state == State.STARTED && (looping || !quiet())
                ? runs.stream().map(QueueRun::status).toList()
                : List.of();
    }

    private boolean isPaused() {
        return switch (owner.pause()) {
            case NONE -> false;
            case EVENT_LOOPS ->
                state == State.STARTED
                        && queues.stream()
                                .noneMatch(queue -> queue.plan().spec().request());
            case ALL -> true;
        };
    }

    boolean quiet() {
        return readers == 0;
    }

    private synchronized boolean mayStart() {
        if (state == State.DRAINING) {
            throw new IllegalStateException("This consumer is draining; start it after the drain, or create another");
        }
        return state == State.IDLE;
    }

    private synchronized void checkIdle() {
        if (state != State.IDLE) {
            throw new IllegalStateException("This consumer is " + state.name().toLowerCase(Locale.ROOT)
                    + ", so it cannot drain; create another with Consumers.create()");
        }
    }

    /** False if the application is stopping, which stops this handle too. */
    private boolean begin(State next, List<QueueRun> begun, Runnable stop) {
        if (!owner.track(this)) {
            state = State.STOPPED;
            return false;
        }
        state = next;
        runs = begun;
        stopRuns = stop;
        return true;
    }

    private synchronized void endDrain() {
        if (state == State.DRAINING) {
            state = State.IDLE;
            runs = List.of();
            stopRuns = () -> {};
            owner.forget(this);
        }
    }

    private void read(Runnable reader) {
        owner.readers().execute(() -> {
            try {
                reader.run();
            } finally {
                count(-1);
                changed.wake();
                owner.readerEnded();
            }
        });
        count(1);
    }

    private synchronized void count(int change) {
        readers = readers + change;
        if (quiet() && state == State.STOPPED) {
            owner.forget(this);
        } else if (quiet()) {
            followPause();
        }
    }
}
