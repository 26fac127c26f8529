package dev.waybill.internal.time;

import java.time.Duration;

/** A point in real time, for waits that must end even under a test's clock. */
public record Deadline(long nanoTime) {
    public static Deadline after(Duration wait) {
        return new Deadline(System.nanoTime() + wait.toNanos());
    }

    public Duration left() {
        return Duration.ofNanos(Math.max(0, nanoTime - System.nanoTime()));
    }

    public Duration leftOrAtLeast(Duration least) {
        Duration left = left();
        return left.compareTo(least) < 0 ? least : left;
    }

    public boolean passed() {
        return nanoTime - System.nanoTime() <= 0;
    }
}
