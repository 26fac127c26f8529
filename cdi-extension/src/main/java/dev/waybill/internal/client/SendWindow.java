package dev.waybill.internal.client;

import static java.util.Objects.requireNonNull;

import dev.waybill.internal.plan.ClientPlan;
import dev.waybill.internal.threads.NodeList;
import dev.waybill.internal.threads.Signal;
import dev.waybill.internal.time.Timekeeper;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One pattern's messages in flight. It bounds their count and bytes, and expires them with a single alarm, since a timer
 * for each would cost more than the rest of a call.
 */
final class SendWindow {
    /** Calls that expire close together are found by one look at the line. */
    private static final long LEAST_BETWEEN_LOOKS = TimeUnit.MILLISECONDS.toNanos(5);

    private final ClientPlan plan;
    private final Timekeeper time;
    private final Signal freed = new Signal();
    private final NodeList<PendingCall> calls = new NodeList<>();
    private long bytes;
    private Timekeeper.@Nullable Alarm alarm;
    private long alarmAt;

    SendWindow(ClientPlan plan, Timekeeper time) {
        this.plan = plan;
        this.time = time;
    }

    boolean enter(PendingCall call, Duration wait) throws InterruptedException {
        return tryEnter(call) || freed.awaitInterruptibly(() -> tryEnter(call), wait);
    }

    void leave(PendingCall call) {
        synchronized (this) {
            calls.remove(requireNonNull(call.node));
            bytes -= call.body().length;
        }
        freed.wake();
    }

    private synchronized boolean tryEnter(PendingCall call) {
        if (calls.size() >= plan.maxInFlight() || bytes + call.body().length > plan.maxBuffered()) {
            return false;
        }
        call.node = calls.add(call);
        bytes += call.body().length;
        scheduleExpiry(call.deadline());
        return true;
    }

    private void scheduleExpiry(long deadline) {
        if (alarm == null || deadline + LEAST_BETWEEN_LOOKS - alarmAt < 0) {
            if (alarm != null) {
                alarm.cancel();
            }
            long delay = Math.max(LEAST_BETWEEN_LOOKS, deadline - time.nanoTime());
            alarmAt = time.nanoTime() + delay;
            alarm = time.schedule(delay, this::expire);
        }
    }

    private void expire() {
        List<PendingCall> expired = new ArrayList<>();
        synchronized (this) {
            alarm = null;
            long now = time.nanoTime();
            calls.forEach(call -> {
                if (call.deadline() - now <= 0) {
                    expired.add(call);
                } else {
                    scheduleExpiry(call.deadline());
                }
            });
        }
        expired.forEach(PendingCall::expire);
    }
}
