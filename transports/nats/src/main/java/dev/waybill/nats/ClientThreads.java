package dev.waybill.nats;

import static java.util.Objects.requireNonNullElse;

import dev.waybill.spi.JoinableThreads;
import io.nats.client.Options;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Every thread of one connection, so that a failure of any is noticed and closing can end them all. */
final class ClientThreads {
    private final JoinableThreads threads;
    private final ExecutorService workers;
    private final ExecutorService callbacks;
    private final ScheduledExecutorService timer;
    private final List<Future<?>> timers = new CopyOnWriteArrayList<>();
    private volatile @Nullable Throwable failure;

    ClientThreads(ThreadFactory factory) {
        threads = new JoinableThreads(factory);
        workers = new WatchedPool();
        callbacks = Executors.newSingleThreadExecutor(threads);
        timer = Executors.newSingleThreadScheduledExecutor(threads);
    }

    void lendTo(Options.Builder options) {
        options.executor(workers)
                .connectExecutor(workers)
                .readerExecutor(workers)
                .writerExecutor(workers)
                .callbackExecutor(callbacks)
                .scheduledExecutor(timer);
    }

    /** False if an error has ended the client's reader, its writer, a dispatcher or a timer, which it does not notice. */
    boolean areAlive() {
        return failure == null && timers.stream().noneMatch(task -> task.isDone() && !task.isCancelled());
    }

    @Nullable
    Throwable failure() {
        return failure;
    }

    /** An attempt on an earlier server may have failed in the same pool. */
    void forgetFailure() {
        failure = null;
    }

    /** Returns once the client's callbacks so far have run. */
    void awaitCallbacks() throws InterruptedException, ExecutionException, TimeoutException {
        callbacks.submit(() -> {}).get(ServerCalls.TIMEOUT.toSeconds(), TimeUnit.SECONDS);
    }

    /** Runs a task that may block. If it throws, the connection counts as lost. */
    void inBackground(Runnable task) {
        var unused = workers.submit(task);
    }

    /** Runs a task that does not block, and returns what stops that. */
    Runnable repeat(Duration pause, Runnable task) {
        Future<?> repeating = ServerCalls.call(
                "start a timer",
                () -> timer.scheduleWithFixedDelay(task, pause.toNanos(), pause.toNanos(), TimeUnit.NANOSECONDS));
        timers.add(repeating);
        return () -> repeating.cancel(false);
    }

    void end() {
        Stream.of(workers, callbacks, timer).forEach(ExecutorService::shutdownNow);
        threads.join();
    }

    /** The client submits its loops, so whatever ends one stays in a future that nobody reads. */
    private final class WatchedPool extends ThreadPoolExecutor {
        WatchedPool() {
            super(0, Integer.MAX_VALUE, 1, TimeUnit.MINUTES, new SynchronousQueue<>(), threads);
        }

        @Override
        protected void afterExecute(Runnable task, @Nullable Throwable thrown) {
            try {
                if (task instanceof Future<?> ended && ended.isDone() && !ended.isCancelled()) {
                    ended.get();
                }
            } catch (ExecutionException | Error e) {

                failure = requireNonNullElse(e.getCause(), e);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
