package dev.waybill.rabbitmq;

import dev.waybill.MessagingException;
import dev.waybill.spi.Failures;
import dev.waybill.spi.JoinableThreads;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** A transport's background work, and the threads that it and the client run on. */
final class BackgroundTasks {
    private static final System.Logger LOG = System.getLogger(BackgroundTasks.class.getName());

    private final JoinableThreads threads;
    private final ExecutorService executor;
    private final ScheduledExecutorService scheduler;
    private volatile boolean crashed;

    BackgroundTasks(ThreadFactory factory) {
        threads = new JoinableThreads(factory);
        executor = Executors.newCachedThreadPool(threads);
        scheduler = Executors.newScheduledThreadPool(2, threads);
    }

    /** It starts a thread only when it is used, and has one for each connection, since an alarm can block one. */
    ScheduledExecutorService scheduler() {
        return scheduler;
    }

    ThreadFactory threads() {
        return threads;
    }

    /** Runs a task that may block on a socket. After {@link #shutdown} the task is dropped. */
    Future<?> start(Runnable task) {
        try {
            return executor.submit(() -> run(task));
        } catch (RejectedExecutionException ended) {
            return CompletableFuture.failedFuture(ended);
        }
    }

    /** Runs a task and waits for it up to the limit. It rethrows a {@link MessagingException}, and no other failure. */
    void runAndWait(Duration limit, Runnable task) {
        try {
            start(task).get(limit.toNanos(), TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } catch (ExecutionException e) {
            if (e.getCause() instanceof MessagingException failure) {
                throw failure;
            }
        } catch (TimeoutException ignored) {
            // Closing the socket ends whatever is left.
        }
    }

    /** Whether a task has ended with an unexpected failure, which leaves its work undone. */
    boolean hasCrashed() {
        return crashed;
    }

    /** Waits for all threads, which end promptly once the sockets are closed. */
    void shutdown() {
        executor.shutdownNow();
        scheduler.shutdownNow();
        threads.join();
    }

    private void run(Runnable task) {
        try {
            task.run();
        } catch (MessagingException expected) {
            throw expected;
        } catch (RuntimeException | Error e) {
            crashed = true;
            LOG.log(
                    System.Logger.Level.WARNING,
                    "A background task of the RabbitMQ transport failed: " + Failures.summary(e));
            throw e;
        }
    }
}
