package dev.waybill.internal.consume;

import static java.util.Objects.requireNonNull;

import dev.waybill.QueueInfo;
import dev.waybill.internal.threads.Supervisor;
import dev.waybill.internal.time.Backoff;
import dev.waybill.spi.Failures;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Keeps one queue consumed until it is stopped, through any failure. */
final class QueueLoop implements ConsumerTask {
    private enum State {
        /** Opening a source: at first, after a failure, and after a pause. */
        STARTING,
        /** Another replica owns the queue. */
        STANDING_BY,
        RUNNING,
        /** Closing its source, so that a replica that stands by takes the queue. */
        HANDING_OVER,
        /** Closing its source, and then waiting to start again. */
        PAUSED,
        /** Closing its source for good. */
        STOPPING
    }

    private static final Duration STANDBY_POLL = Duration.ofMillis(250);
    private static final Duration HAND_OVER_WAIT = Duration.ofSeconds(2);

    private final ActiveQueue queue;
    private final boolean pausable;
    private final QueueReader reader;
    private final Runnable onRest;
    private final Backoff backoff = new Backoff();
    private final Runnable recovery = this::recover;
    private long reconnectsSeen;
    private volatile State state = State.STARTING;
    private volatile @Nullable Throwable lastFailure;
    private volatile boolean atRest;

    /** One that is not pausable is Waybill's own, and counts neither for readiness nor for a server's suspend. */
    QueueLoop(ActiveQueue queue, boolean pausable, Runnable onRest) {
        this.queue = queue;
        this.pausable = pausable;
        this.onRest = onRest;
        reader = queue.newReader(new SettlementCounts(), this::isActive);
    }

    @Override
    public void run() {
        // Only the application's end interrupts this thread, and that closes the transports too.
        while (!Thread.currentThread().isInterrupted()) {
            try {
                if (!step()) {
                    return;
                }
            } catch (RuntimeException | Error e) {
                // Nothing here allocates, since the heap may be full.
                lastFailure = e;
                move(State.RUNNING, State.STARTING);
                move(State.STANDING_BY, State.STARTING);
                Supervisor.retryUntilDone(recovery);
            }
        }
    }

    /** Returns once the first attempt to open a source has ended, so that a subscription is in place. */
    void awaitFirstAttempt() {
        reader.changed.await(
                () -> state != State.STARTING || lastFailure != null,
                queue.connection().plan().connectTimeout());
    }

    @Override
    public void follow(Pause pause) {
        boolean paused =
                pausable && (pause.appliesTo(queue) || queue.pausedByOperator().get());
        synchronized (this) {
            if (paused && (isActive() || state == State.HANDING_OVER)) {
                state = State.PAUSED;
            } else if (!paused && move(State.PAUSED, State.STARTING)) {
                atRest = false;
            } else {
                return;
            }
        }
        reader.interruptRead();
    }

    @Override
    public boolean isAtRest() {
        return atRest || !pausable;
    }

    /** Gives an ordered queue to another replica, once its running handlers have ended. Returns false unless it owns this one. */
    boolean handOver(ActiveQueue wanted) {
        boolean owned = queue.equals(wanted) && move(State.RUNNING, State.HANDING_OVER);
        if (owned) {
            reader.interruptRead();
        }
        return owned;
    }

    /** Empty while it is changing state, or any message is on its way. */
    Optional<Rest> rest() {
        State now = state;
        return now == State.RUNNING || now == State.STANDING_BY || (now == State.PAUSED && atRest)
                ? reader.rest()
                : Optional.empty();
    }

    @Override
    public void stop() {
        synchronized (this) {
            state = State.STOPPING;
        }
        reader.interruptRead();
    }

    @Override
    public List<String> abandon() {
        return reader.abandon();
    }

    @Override
    public void repair() {
        reader.repair();
    }

    @Override
    public Optional<QueueStatus> status() {
        if (!pausable) {
            return Optional.empty();
        }
        Throwable failure = lastFailure;
        return switch (state) {
            case STARTING ->
                Optional.of(reader.status(
                        QueueInfo.State.FAILING, failure == null ? "starting" : Failures.summary(failure)));
            case RUNNING -> Optional.of(reader.status(QueueInfo.State.RUNNING, null));
            case STANDING_BY, HANDING_OVER -> Optional.of(reader.status(QueueInfo.State.STANDING_BY, null));
            case PAUSED -> Optional.of(reader.status(QueueInfo.State.PAUSED, null));
            case STOPPING -> Optional.empty();
        };
    }

    /** Returns false once it has stopped. */
    private boolean step() {
        reconnectsSeen = queue.connection().reconnects();
        switch (state) {
            case STARTING -> start(State.STARTING);
            case STANDING_BY -> {
                reader.changed.await(() -> state != State.STANDING_BY, STANDBY_POLL);
                start(State.STANDING_BY);
            }
            case HANDING_OVER -> {
                reader.close();
                reader.changed.await(() -> state != State.HANDING_OVER, HAND_OVER_WAIT);
                move(State.HANDING_OVER, State.STANDING_BY);
            }
            case RUNNING -> {
                reader.read(true);
                backoff.reset();
            }
            case PAUSED -> awaitResume();
            case STOPPING -> {
                reader.close();
                return false;
            }
        }
        return true;
    }

    private void start(State from) {
        if (state != from) {
            return;
        }
        if (reader.current() == null && queue.isGone()) {
            stop();
            return;
        }
        move(from, reader.open() ? State.RUNNING : State.STANDING_BY);
        lastFailure = null;
        reader.repair();
    }

    private void awaitResume() {
        reader.close();
        synchronized (this) {
            atRest = state == State.PAUSED;
        }
        onRest.run();
        reader.changed.await(() -> state != State.PAUSED || !atRest);
    }

    private void recover() {
        reader.wake();
        reader.discardSource(requireNonNull(lastFailure));
        // A new connection ends the wait, or its backoff and this one would add up after an outage.
        queue.connection().awaitReconnect(reconnectsSeen, reader.changed, () -> !isActive(), backoff.next());
    }

    private boolean isActive() {
        State now = state;
        return now == State.STARTING || now == State.RUNNING || now == State.STANDING_BY;
    }

    private synchronized boolean move(State from, State to) {
        boolean applies = state == from;
        if (applies) {
            state = to;
        }
        return applies;
    }
}
