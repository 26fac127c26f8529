package dev.waybill.internal.threads;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;

/** Lets threads wait for a condition on state that is kept elsewhere. Whoever changes that state calls {@link #wake}. */
public final class Signal {
    private static final Duration FOR_EVER = Duration.ofDays(36_500);

    private final ReentrantLock lock = new ReentrantLock();
    private final Condition changed = lock.newCondition();
    private final AtomicInteger waiters = new AtomicInteger();

    /** The caller must hold no lock that a condition takes. */
    public void wake() {
        if (waiters.get() == 0) {
            return;
        }
        lock.lock();
        try {
            changed.signalAll();
        } finally {
            lock.unlock();
        }
    }

    /** Returns whether the condition held in time. */
    public boolean awaitInterruptibly(BooleanSupplier condition, Duration limit) throws InterruptedException {
        if (condition.getAsBoolean()) {
            return true;
        }
        waiters.incrementAndGet();
        lock.lock();
        try {
            long left = limit.toNanos();
            while (!condition.getAsBoolean()) {
                if (left <= 0) {
                    return false;
                }
                left = changed.awaitNanos(left);
            }
            return true;
        } finally {
            lock.unlock();
            waiters.decrementAndGet();
        }
    }

    /** Returns whether the condition held in time. An interrupt ends the wait and stays set. */
    public boolean await(BooleanSupplier condition, Duration limit) {
        try {
            return awaitInterruptibly(condition, limit);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }

    /** Returns false only if interrupted. */
    public boolean await(BooleanSupplier condition) {
        return await(condition, FOR_EVER);
    }
}
