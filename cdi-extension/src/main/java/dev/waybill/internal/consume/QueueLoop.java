package dev.waybill.internal.consume;

import static java.util.Objects.requireNonNull;

import dev.waybill.internal.threads.Supervisor;
import dev.waybill.internal.time.Backoff;
import dev.waybill.spi.Failures;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Keeps one queue consumed until it is stopped, through any failure. */
final class QueueLoop implements ConsumerTask {
    private enum State {
        /** Opening a source: at first, after a failure, and after a pause. */
        STARTING,
        RUNNING,
        /** Closing its source, and then waiting to start again. */
        PAUSED,
        /** Closing its source for good. */
        STOPPING
    }

    private final ActiveQueue queue;
    private final QueueReader reader;
    private final Runnable onRest;
    private final Backoff backoff = new Backoff();
    private final Runnable recovery = this::recover;
    private long reconnectsSeen;
    private volatile State state = State.STARTING;
    private volatile @Nullable Throwable lastFailure;
    private volatile boolean atRest;

    QueueLoop(ActiveQueue queue, Runnable onRest) {
        this.queue = queue;
        this.onRest = onRest;
        reader = queue.plan().spec().request()
                ? new RequestReader(queue, this::isActive)
                : new EventReader(queue, new SettlementCounts(), this::isActive);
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
        boolean paused = pause == Pause.ALL
                || (pause == Pause.EVENT_LOOPS && !queue.plan().spec().request());
        synchronized (this) {
            if (paused && isActive()) {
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
        return atRest;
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
        Throwable failure = lastFailure;
        return switch (state) {
            case STARTING -> Optional.of(reader.status(failure == null ? "starting" : Failures.summary(failure)));
            case RUNNING, PAUSED -> Optional.of(reader.status(null));
            case STOPPING -> Optional.empty();
        };
    }

    /** Returns false once it has stopped. */
    private boolean step() {
        reconnectsSeen = queue.connection().reconnects();
        switch (state) {
            case STARTING -> {
                reader.open();
                move(State.STARTING, State.RUNNING);
                lastFailure = null;
                reader.repair();
            }
            case RUNNING -> {
                reader.read(true);
                backoff.reset();
            }
            case PAUSED -> rest();
            case STOPPING -> {
                reader.close();
                return false;
            }
        }
        return true;
    }

    private void rest() {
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
        return now == State.STARTING || now == State.RUNNING;
    }

    private synchronized boolean move(State from, State to) {
        boolean applies = state == from;
        if (applies) {
            state = to;
        }
        return applies;
    }
}
