package dev.waybill.internal.dispatch;

import java.time.Duration;
import java.util.function.IntFunction;

/**
 * How many of a pattern's events an outbox may send again, where a refusal repeats an event for the groups that had room.
 * A refusal allows none, and each confirm one more. So no more resends are refused than were confirmed before them.
 */
final class ResendLimit {
    private final int most;
    private final IntFunction<Duration> probeDelays;
    private int allowed;
    private int probes;
    private long lastProbe;

    ResendLimit(int most, IntFunction<Duration> probeDelays) {
        this.most = most;
        this.probeDelays = probeDelays;
        allowed = most;
    }

    synchronized int allowed() {
        return allowed;
    }

    /** Whether to test for room now. */
    synchronized boolean takeProbe(long now) {
        if (allowed > 0
                || (probes > 0 && now - lastProbe < probeDelays.apply(probes).toNanos())) {
            return false;
        }
        probes++;
        lastProbe = now;
        return true;
    }

    synchronized void confirmed() {
        allowed = Math.min(most, allowed + 1);
        probes = 0;
    }

    synchronized void refused() {
        allowed = 0;
    }
}
