package dev.waybill.rabbitmq;

import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Every thread of one transport, the client's included, so that closing can end them all. */
final class Threads implements ThreadFactory {
    private final ThreadFactory factory;
    private final Set<Thread> made = ConcurrentHashMap.newKeySet();
    private final ExecutorService chores = Executors.newCachedThreadPool(this);

    Threads(ThreadFactory factory) {
        this.factory = factory;
    }

    @Override
    public Thread newThread(Runnable task) {
        made.removeIf(thread -> thread.getState() == Thread.State.TERMINATED);
        Thread thread = factory.newThread(task);
        made.add(thread);
        return thread;
    }

    /** Runs a chore that may block on a socket. After the end it is dropped, since its socket is gone too. */
    Future<?> start(Runnable chore) {
        try {
            return chores.submit(chore);
        } catch (RejectedExecutionException ended) {
            return CompletableFuture.failedFuture(ended);
        }
    }

    /** Runs a chore whose failure does not matter, and stops waiting for it after the limit. */
    void attempt(Duration limit, Runnable chore) {
        try {
            start(chore).get(limit.toNanos(), TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } catch (ExecutionException | TimeoutException ignored) {
            // Closing the socket ends whatever is left.
        }
    }

    /** Waits for all threads, which end promptly once the sockets are closed. */
    void end(Duration limit) {
        chores.shutdownNow();
        long deadline = System.nanoTime() + limit.toNanos();
        try {
            // An ending connection starts one more thread, so a single pass is not enough.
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
