package dev.waybill.redis;

import dev.waybill.TransportUnavailableException;
import dev.waybill.spi.JoinableThreads;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Runs a transport's threads, and reports the connection as lost as soon as one of them fails. */
final class ConnectionMonitor {
    /** Further work that needs a thread, and that lives and ends with the connection. */
    interface Task extends Runnable {
        /** Called every second. If it throws, the connection is lost. */
        void check();

        /** Makes {@link #run} return. */
        void abort();
    }

    private final RedisClient redis;
    private final Runnable abort;
    private final JoinableThreads threads;
    private final CountDownLatch ended = new CountDownLatch(1);
    private final List<Thread> started = new CopyOnWriteArrayList<>();
    private volatile Consumer<Throwable> lossListener = cause -> {};

    /** {@code abort} must unblock the threads. It runs after a loss, and at each close. */
    ConnectionMonitor(RedisClient redis, Runnable abort) {
        this.redis = redis;
        this.abort = abort;
        this.threads = new JoinableThreads(redis.settings().threads());
    }

    /** Starts a thread for each task, and one that runs the check every second. A timeout of any call is a loss too. */
    synchronized void start(List<Runnable> work, Runnable check, Consumer<Throwable> onLoss) {
        if (ended.getCount() == 0) {
            throw new TransportUnavailableException("The connection to Redis has ended");
        }
        lossListener = onLoss;
        redis.servers().onTimeout(this::fail);
        work.forEach(this::startThread);
        startThread(() -> checkEverySecond(check));
    }

    /** The threads are checked too, since an {@link Error} can end one before it has reported anything. */
    boolean isAlive() {
        return ended.getCount() > 0 && started.stream().allMatch(Thread::isAlive);
    }

    void close() {
        markEnded();
        abort.run();
        threads.join();
    }

    private void startThread(Runnable work) {
        Thread thread = threads.newThread(() -> {
            try {
                work.run();
            } catch (RuntimeException | Error e) {
                fail(e);
            }
        });
        thread.start();
        started.add(thread);
    }

    private void checkEverySecond(Runnable check) {
        try {
            while (!ended.await(1, TimeUnit.SECONDS)) {
                check.run();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new TransportUnavailableException("The monitor of the Redis connection was interrupted", e);
        }
    }

    private void fail(Throwable cause) {
        if (markEnded()) {
            try {
                lossListener.accept(cause);
            } finally {
                abort.run();
            }
        }
    }

    /** Returns true only the first time, so that a loss is reported once, and never after a close. */
    private synchronized boolean markEnded() {
        boolean first = ended.getCount() > 0;
        ended.countDown();
        return first;
    }
}
