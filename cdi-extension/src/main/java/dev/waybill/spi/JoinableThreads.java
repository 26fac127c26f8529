package dev.waybill.spi;

import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Remembers the threads of one connection, a client library's included, so that closing it can wait for them. */
public final class JoinableThreads implements ThreadFactory {
    private static final Duration LONGEST_JOIN = Duration.ofSeconds(2);

    private final ThreadFactory factory;
    private final Set<Thread> made = ConcurrentHashMap.newKeySet();

    /** The factory is normally {@link TransportSettings#threads()}. */
    public JoinableThreads(ThreadFactory factory) {
        this.factory = factory;
    }

    @Override
    public Thread newThread(Runnable task) {
        made.removeIf(thread -> thread.getState() == Thread.State.TERMINATED);
        Thread thread = factory.newThread(task);
        made.add(thread);
        return thread;
    }

    /** Waits two seconds at most for all but the calling thread. An interrupt ends the wait and stays set. */
    public void join() {
        long deadline = System.nanoTime() + LONGEST_JOIN.toNanos();
        try {
            // A thread may start another as it ends, so a single pass is not enough.
            for (Thread next = alive(); next != null && deadline - System.nanoTime() > 0; next = alive()) {
                TimeUnit.NANOSECONDS.timedJoin(next, deadline - System.nanoTime());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private @Nullable Thread alive() {
        return made.stream()
                .filter(thread -> thread.isAlive() && !thread.equals(Thread.currentThread()))
                .findAny()
                .orElse(null);
    }
}
