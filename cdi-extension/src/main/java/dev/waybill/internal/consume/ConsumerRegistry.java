package dev.waybill.internal.consume;

import dev.waybill.Consumers;
import dev.waybill.EventConsumer;
import dev.waybill.internal.threads.Signal;
import dev.waybill.internal.threads.Supervisor;
import dev.waybill.internal.time.Deadline;
import dev.waybill.internal.time.Timekeeper;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.stream.Stream;

/** Makes consumer handles, and runs their tasks, so that readiness, pauses, supervision and shutdown reach each. */
public final class ConsumerRegistry implements Consumers, Supervisor.Supervised {
    private static final Logger LOG = System.getLogger(ConsumerRegistry.class.getName());
    private static final Duration AFTER_INTERRUPT = Duration.ofSeconds(1);

    private final ActiveQueues queues;
    private final Executor threads;
    private final Timekeeper time;
    private final Set<ConsumerTask> running = ConcurrentHashMap.newKeySet();
    private final Signal changed = new Signal();
    private volatile Pause pause = Pause.NONE;
    private boolean stopped;

    public ConsumerRegistry(ActiveQueues queues, Executor threads, Timekeeper time) {
        this.queues = queues;
        this.threads = threads;
        this.time = time;
    }

    @Override
    public EventConsumer create(String... patterns) {
        return handle(
                patterns.length == 0
                        ? queues.events()
                        : Arrays.stream(patterns)
                                .flatMap(name -> queues.events(name).stream())
                                .distinct()
                                .toList());
    }

    /** Requests start first, since an event's handler may send one. */
    public void autostart() {
        autostart(true);
        autostart(false);
    }

    /** Running handlers finish, and events that have not started go back to their queues. It does not wait. */
    public void setPause(Pause next) {
        synchronized (this) {
            pause = next;
            running.forEach(task -> task.follow(next));
        }
        changed.wake();
    }

    /** Sets or lifts the operator's pause. It does not wait. */
    public synchronized void setPaused(List<ActiveQueue> chosen, boolean paused) {
        chosen.forEach(queue -> queue.pausedByOperator().set(paused));
        running.forEach(task -> task.follow(pause));
    }

    /** Reads a queue of Waybill's own, which no pause reaches. */
    public void startInternal(ActiveQueue queue) {
        QueueLoop loop = new QueueLoop(queue, false, this::wake);
        if (start(List.of(loop))) {
            loop.awaitFirstAttempt();
        }
    }

    /** Gives an ordered queue to a replica that stands by. Returns false unless this one owns it. */
    public boolean handOver(ActiveQueue queue) {
        return loops().anyMatch(loop -> loop.handOver(queue));
    }

    /** What each loop waits for, or empty while any has work. */
    public Optional<List<Rest>> rest() {
        List<Optional<Rest>> all = loops().map(QueueLoop::rest).toList();
        return all.stream().allMatch(Optional::isPresent)
                ? Optional.of(all.stream().flatMap(Optional::stream).toList())
                : Optional.empty();
    }

    public Pause pause() {
        return pause;
    }

    /** Waits until no handler runs, or the pause is lifted. */
    public void awaitPaused() {
        changed.await(() -> pause != Pause.ALL || running.stream().allMatch(ConsumerTask::isAtRest));
    }

    public List<QueueStatus> status() {
        return running.stream().flatMap(task -> task.status().stream()).toList();
    }

    /** Stops all intake, without waiting. */
    public synchronized void signalStop() {
        stopped = true;
        running.forEach(ConsumerTask::stop);
    }

    /** Lets running handlers finish until the deadline, and then gives up on them. */
    public void awaitStop(Deadline deadline) {
        changed.await(running::isEmpty, deadline.left());
        List<String> interrupted =
                running.stream().flatMap(task -> task.abandon().stream()).toList();
        if (!interrupted.isEmpty()) {
            LOG.log(
                    Level.WARNING,
                    "These handlers outlasted waybill.grace and were interrupted; their messages stay unsettled: "
                            + String.join(", ", interrupted));
        }
        changed.await(running::isEmpty, AFTER_INTERRUPT);
    }

    @Override
    public void repair() {
        changed.wake();
        running.forEach(ConsumerTask::repair);
    }

    /** Gives each task a thread. Returns false, having started none, if the application is stopping. */
    synchronized boolean start(List<? extends ConsumerTask> tasks) {
        if (stopped) {
            return false;
        }
        for (ConsumerTask task : tasks) {
            task.follow(pause);
            running.add(task);
            try {
                threads.execute(() -> run(task));
            } catch (RuntimeException | Error noThread) {
                running.remove(task);
                throw noThread;
            }
        }
        return true;
    }

    /** Returns false only if interrupted. */
    boolean awaitEnd(List<? extends ConsumerTask> tasks) {
        return changed.await(() -> tasks.stream().noneMatch(running::contains));
    }

    void wake() {
        changed.wake();
    }

    private Stream<QueueLoop> loops() {
        return running.stream().filter(QueueLoop.class::isInstance).map(QueueLoop.class::cast);
    }

    private void run(ConsumerTask task) {
        try {
            task.run();
        } finally {
            running.remove(task);
            changed.wake();
        }
    }

    private void autostart(boolean requests) {
        handle(queues.all().stream()
                        .filter(queue -> queue.plan().policy().autostart()
                                && queue.plan().spec().request() == requests)
                        .toList())
                .start();
    }

    private ConsumerHandle handle(List<ActiveQueue> chosen) {
        return new ConsumerHandle(chosen, this, time);
    }
}
