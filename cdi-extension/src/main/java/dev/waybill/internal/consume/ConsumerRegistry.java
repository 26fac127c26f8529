package dev.waybill.internal.consume;

import dev.waybill.Consumers;
import dev.waybill.EventConsumer;
import dev.waybill.internal.threads.Signal;
import dev.waybill.internal.time.Deadline;
import dev.waybill.internal.time.Timekeeper;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executor;

/** Makes consumer handles, and knows those at work, so that readiness and shutdown reach them. */
public final class ConsumerRegistry implements Consumers {
    private static final Logger LOG = System.getLogger(ConsumerRegistry.class.getName());
    private static final Duration AFTER_INTERRUPT = Duration.ofSeconds(1);

    private final ActiveQueues queues;
    private final Executor readers;
    private final Timekeeper time;
    private final Set<ConsumerHandle> working = new HashSet<>();
    private final Signal changed = new Signal();
    private volatile Pause pause = Pause.NONE;
    private boolean stopped;

    public ConsumerRegistry(ActiveQueues queues, Executor readers, Timekeeper time) {
        this.queues = queues;
        this.readers = readers;
        this.time = time;
    }

    @Override
    public EventConsumer create(String... patterns) {
        return new ConsumerHandle(
                patterns.length == 0
                        ? queues.events()
                        : Arrays.stream(patterns).map(queues::event).distinct().toList(),
                this);
    }

    public void autostart() {
        // Two handles, since a booting server pauses only events. Requests first, since an event's handler may make
        // one.
        autostart(true);
        autostart(false);
    }

    /** Running handlers finish, and messages that have not started go back to their queues. It does not wait. */
    public void setPause(Pause next) {
        pause = next;
        snapshot().forEach(ConsumerHandle::followPause);
        changed.wake();
    }

    public Pause pause() {
        return pause;
    }

    /** Waits until no handler runs, or the pause is lifted. */
    public void awaitPaused() {
        changed.await(() -> pause != Pause.ALL || snapshot().stream().allMatch(ConsumerHandle::quiet));
    }

    public List<QueueStatus> status() {
        return snapshot().stream().flatMap(handle -> handle.status().stream()).toList();
    }

    /** Stops all intake, without waiting. */
    public void signalStop() {
        synchronized (this) {
            stopped = true;
        }
        snapshot().forEach(ConsumerHandle::signalStop);
    }

    /** Lets running handlers finish until the deadline, and then gives up on them. */
    public void awaitStop(Deadline deadline) {
        List<ConsumerHandle> late = snapshot().stream()
                .filter(handle -> !handle.awaitQuiet(deadline.left()))
                .toList();
        List<String> interrupted =
                late.stream().flatMap(handle -> handle.abandon().stream()).toList();
        if (!interrupted.isEmpty()) {
            LOG.log(
                    Level.WARNING,
                    "These handlers outlasted waybill.grace and were interrupted; their messages stay unsettled: "
                            + String.join(", ", interrupted));
        }
        Deadline last = Deadline.after(AFTER_INTERRUPT);
        late.forEach(handle -> handle.awaitQuiet(last.left()));
    }

    void readerEnded() {
        changed.wake();
    }

    Executor readers() {
        return readers;
    }

    Timekeeper time() {
        return time;
    }

    synchronized boolean track(ConsumerHandle handle) {
        if (!stopped) {
            working.add(handle);
        }
        return !stopped;
    }

    synchronized void forget(ConsumerHandle handle) {
        working.remove(handle);
    }

    private void autostart(boolean requests) {
        List<ActiveQueue> chosen = queues.all().stream()
                .filter(queue ->
                        queue.plan().policy().autostart() && queue.plan().spec().request() == requests)
                .toList();
        new ConsumerHandle(chosen, this).start();
    }

    private synchronized List<ConsumerHandle> snapshot() {
        return List.copyOf(working);
    }
}
