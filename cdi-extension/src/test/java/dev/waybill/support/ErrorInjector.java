package dev.waybill.support;

import dev.waybill.internal.time.SystemTimekeeper;
import dev.waybill.internal.time.Timekeeper;
import java.time.Instant;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/**
 * Throws errors on Waybill's own threads, at points that a seed picks: in the clock, which every thread reads all the
 * time; in the log, which catch blocks write to; and wherever else {@link #mayStrike} is called.
 */
public final class ErrorInjector extends Handler implements Timekeeper, AutoCloseable {
    private final Logger log = Logger.getLogger("dev.waybill");
    private final SystemTimekeeper real = new SystemTimekeeper(task -> new Thread(task, "waybill-timer"));
    private final Set<String> struck = ConcurrentHashMap.newKeySet();
    private final Random random;
    private int strikesLeft;
    private int burst;

    public ErrorInjector(long seed) {
        random = new Random(seed);
        log.addHandler(this);
        log.setUseParentHandlers(false);
    }

    public synchronized void arm(int strikes) {
        strikesLeft = strikes;
    }

    public synchronized boolean isSpent() {
        return strikesLeft == 0;
    }

    /** The simple names of the classes that were on the stack of an error. */
    public Set<String> struck() {
        return struck;
    }

    /** Errors come in bursts, as on a full heap, so that they also hit the code that recovers from the first. */
    public synchronized void mayStrike(int oneIn) {
        if (strikesLeft == 0 || !Thread.currentThread().getName().startsWith("waybill-")) {
            return;
        }
        if (burst > 0 || random.nextInt(oneIn) == 0) {
            burst = burst > 0 ? burst - 1 : random.nextInt(4);
            strikesLeft--;
            StackWalker.getInstance()
                    .forEach(frame -> struck.add(frame.getClassName().replaceAll(".*\\.|\\$.*", "")));
            throw new OutOfMemoryError("injected");
        }
    }

    @Override
    public long nanoTime() {
        mayStrike(Thread.currentThread().getName().equals("waybill-timer") ? 6 : 150);
        return real.nanoTime();
    }

    @Override
    public Instant now() {
        mayStrike(20);
        return real.now();
    }

    @Override
    public Alarm schedule(long delayNanos, Runnable task) {
        mayStrike(10);
        return real.schedule(delayNanos, task);
    }

    @Override
    public void pause(long nanos) {
        mayStrike(20);
        real.pause(nanos);
    }

    @Override
    public void publish(LogRecord entry) {
        mayStrike(3);
    }

    @Override
    public void flush() {}

    @Override
    public void close() {
        log.removeHandler(this);
        log.setUseParentHandlers(true);
        real.close();
    }
}
