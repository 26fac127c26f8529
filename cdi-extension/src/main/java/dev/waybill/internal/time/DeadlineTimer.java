package dev.waybill.internal.time;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Runs one task by the earliest deadline that it was given, with a single alarm. The task asks for its own next run. A
 * run that fails, or whose alarm is lost, is made up for after the next {@link #repair}.
 */
public final class DeadlineTimer {
    private static final long OVERDUE_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final Timekeeper time;
    private final long granularity;
    private final Runnable task;
    private Timekeeper.@Nullable Alarm alarm;
    private boolean wanted;
    private long dueAt;

    /** Deadlines less than {@code granularity} apart share one run. */
    public DeadlineTimer(Timekeeper time, Duration granularity, Runnable task) {
        this.time = time;
        this.granularity = granularity.toNanos();
        this.task = task;
    }

    public synchronized void runBy(long deadline) {
        if (alarm == null || deadline + granularity - dueAt < 0) {
            schedule(deadline);
        }
    }

    public synchronized void cancel() {
        wanted = false;
        dropAlarm();
    }

    public synchronized void repair() {
        if (wanted && (alarm == null || time.nanoTime() - dueAt > OVERDUE_NANOS)) {
            schedule(time.nanoTime());
        }
    }

    private void schedule(long deadline) {
        wanted = true;
        dropAlarm();
        long now = time.nanoTime();
        long delay = Math.max(granularity, deadline - now);
        dueAt = now + delay;
        alarm = time.schedule(delay, this::fire);
    }

    private void dropAlarm() {
        Timekeeper.Alarm last = alarm;
        alarm = null;
        if (last != null) {
            last.cancel();
        }
    }

    private void fire() {
        try {
            cancel();
            task.run();
        } catch (RuntimeException | Error e) {
            synchronized (this) {
                wanted = true;
                alarm = null;
            }
            throw e;
        }
    }
}
