package dev.waybill.internal.time;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** A clock that moves only when told, and runs due tasks on the thread that moves it. */
public final class ManualTime implements Timekeeper {
    private record Task(long at, long order, Runnable action) {}

    private final TreeSet<Task> tasks =
            new TreeSet<>(Comparator.comparingLong(Task::at).thenComparingLong(Task::order));
    private final Instant start = Instant.now().truncatedTo(ChronoUnit.SECONDS);
    private volatile long now;
    private long order;

    @Override
    public long nanoTime() {
        return now;
    }

    @Override
    public Instant now() {
        return start.plusNanos(now);
    }

    @Override
    public Alarm schedule(long delayNanos, Runnable action) {
        if (delayNanos <= 0) {
            action.run();
            return Alarm.NONE;
        }
        synchronized (this) {
            Task task = new Task(now + delayNanos, order++, action);
            tasks.add(task);
            return () -> cancel(task);
        }
    }

    /** Returns at once, since nobody would move the clock for it. */
    @Override
    public void pause(long nanos) {}

    public synchronized int pendingTasks() {
        return tasks.size();
    }

    public void advance(Duration by) {
        long target = now + by.toNanos();
        for (Task task = next(target); task != null; task = next(target)) {
            task.action().run();
        }
    }

    /** Moves the clock as a paused process would find it: no task ran meanwhile. */
    public synchronized void jump(Duration by) {
        now = now + by.toNanos();
    }

    private synchronized @Nullable Task next(long target) {
        Task task = tasks.isEmpty() || tasks.first().at() > target ? null : tasks.pollFirst();
        now = Math.max(now, task == null ? target : task.at());
        return task;
    }

    private synchronized void cancel(Task task) {
        tasks.remove(task);
    }
}
