package dev.waybill.internal.consume;

import dev.waybill.DrainSummary;
import dev.waybill.EventConsumer;
import dev.waybill.TransportUnsupportedException;
import dev.waybill.internal.time.Timekeeper;
import java.time.Duration;
import java.util.List;
import java.util.Locale;

/** An application's handle on some event queues. */
final class ConsumerHandle implements EventConsumer {
    private enum State {
        IDLE,
        STARTED,
        DRAINING,
        STOPPED
    }

    private final List<ActiveQueue> queues;
    private final ConsumerRegistry registry;
    private final Timekeeper time;
    private State state = State.IDLE;
    private List<? extends ConsumerTask> tasks = List.of();

    ConsumerHandle(List<ActiveQueue> queues, ConsumerRegistry registry, Timekeeper time) {
        this.queues = queues;
        this.registry = registry;
        this.time = time;
    }

    @Override
    public void start() {
        if (!mayStart()) {
            return;
        }
        queues.forEach(queue -> queue.connection().open());
        List<QueueLoop> loops = queues.stream()
                .map(queue -> new QueueLoop(queue, true, registry::wake))
                .toList();
        synchronized (this) {
            if (!mayStart() || !begin(State.STARTED, loops)) {
                return;
            }
        }
        loops.forEach(QueueLoop::awaitFirstAttempt);
    }

    @Override
    public DrainSummary drainOnce(Duration budget) {
        if (budget.isNegative()) {
            throw new IllegalArgumentException("A drain's budget cannot be negative: " + budget);
        }
        // A broadcast has no backlog, and is left out unless there is nothing else.
        List<ActiveQueue> kept =
                queues.stream().filter(queue -> !queue.plan().isBroadcast()).toList();
        if (kept.isEmpty() && !queues.isEmpty()) {
            throw new TransportUnsupportedException("A broadcast is not kept, so '"
                    + queues.get(0).plan().spec().pattern() + "' cannot be drained; use start()");
        }
        for (ActiveQueue queue : kept) {
            if (!queue.canRelease()) {
                throw new TransportUnsupportedException("The "
                        + queue.connection().plan() + " keeps no queue, so '"
                        + queue.plan().spec().pattern() + "' cannot be drained; use start(), or a durable transport");
            }
        }
        checkIdle();
        Drain drain = new Drain(kept, budget, time);
        queues.forEach(queue -> queue.connection().open());
        try {
            synchronized (this) {
                checkIdle();
                // On a thread of its own, so that no read joins the caller's transaction.
                if (!begin(State.DRAINING, List.of(drain))) {
                    checkIdle();
                }
            }
            awaitEnd(drain);
        } finally {
            endDrain(drain);
        }
        return drain.summary();
    }

    @Override
    public void stop() {
        List<? extends ConsumerTask> stopping;
        synchronized (this) {
            state = State.STOPPED;
            stopping = tasks;
        }
        stopping.forEach(ConsumerTask::stop);
        if (!CallbackThreads.inside()) {
            registry.awaitEnd(stopping);
        }
    }

    /** An interrupt stops the drain, but the caller still waits for its running handlers. */
    private void awaitEnd(Drain drain) {
        boolean interrupted = false;
        while (!registry.awaitEnd(List.of(drain))) {
            interrupted |= Thread.interrupted();
            drain.stop();
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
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
    private boolean begin(State next, List<? extends ConsumerTask> begun) {
        state = next;
        tasks = begun;
        if (!registry.start(begun)) {
            state = State.STOPPED;
        }
        return state == next;
    }

    private synchronized void endDrain(Drain drain) {
        if (state == State.DRAINING && tasks.contains(drain)) {
            state = State.IDLE;
            tasks = List.of();
        }
    }
}
