package dev.waybill.internal.time;

import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;

/** Pauses between attempts to reach a broker: doubling, capped, and jittered so that replicas spread out. */
public final class Backoff {
    private static final long FIRST_MILLIS = 50;
    private static final long LONGEST_MILLIS = 1500;

    private long millis = FIRST_MILLIS;

    public Duration next() {
        long pause = ThreadLocalRandom.current().nextLong(millis / 2, millis + 1);
        millis = Math.min(millis * 2, LONGEST_MILLIS);
        return Duration.ofMillis(pause);
    }

    public void reset() {
        millis = FIRST_MILLIS;
    }
}
