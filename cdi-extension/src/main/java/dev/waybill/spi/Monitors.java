package dev.waybill.spi;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** Timed waits on an object's monitor. */
public final class Monitors {
    private Monitors() {}

    /** Waits until the condition holds or the time is up. The caller holds the monitor. An interrupt ends the wait and stays set. */
    public static void await(Object monitor, BooleanSupplier condition, Duration limit) {
        long deadline = System.nanoTime() + limit.toNanos();
        try {
            while (!condition.getAsBoolean() && deadline - System.nanoTime() > 0) {
                TimeUnit.NANOSECONDS.timedWait(monitor, deadline - System.nanoTime());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
