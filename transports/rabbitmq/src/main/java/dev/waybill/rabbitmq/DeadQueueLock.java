package dev.waybill.rabbitmq;

import dev.waybill.TransportUnavailableException;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;

/** Lets one caller at a time work on a dead queue, since each would miss the letters that another holds. */
final class DeadQueueLock {
    private static final Duration WAIT = Duration.ofSeconds(60);
    private static final Duration SUSPICIOUS_AFTER = Duration.ofSeconds(5);
    private static final Duration POLL = Duration.ofMillis(200);

    private final LockQueues locks;
    /** The lock within this process, since an exclusive queue excludes only other connections. */
    private final Map<String, ReentrantLock> local = new ConcurrentHashMap<>();

    private final Map<String, Long> counts = new ConcurrentHashMap<>();

    DeadQueueLock(LockQueues locks) {
        this.locks = locks;
    }

    <T> T withLock(String queue, Work<T> work) throws IOException {
        long deadline = System.nanoTime() + WAIT.toNanos();
        ReentrantLock lock = local(queue);
        try {
            if (!lock.tryLock(WAIT.toNanos(), TimeUnit.NANOSECONDS)) {
                throw busy(queue);
            }
            try {
                String marker = claim(queue, deadline);
                try {
                    return work.run();
                } finally {
                    locks.release(marker);
                }
            } finally {
                lock.unlock();
            }
        } catch (InterruptedException e) {
            throw AmqpErrors.interrupted("waiting for the dead letters in '" + queue + "'", e);
        }
    }

    /** Runs the action under the lock, unless that is taken. If the broker allows no lock, nobody can hold it. */
    void ifFree(String queue, AmqpSocket.Writes action) throws IOException {
        ReentrantLock lock = local(queue);
        if (!lock.tryLock()) {
            return;
        }
        try {
            String marker;
            try {
                marker = locks.tryClaim(Names.lock(queue), true);
            } catch (IOException refused) {
                action.run();
                return;
            }
            if (marker == null) {
                return;
            }
            try {
                action.run();
            } finally {
                locks.release(marker);
            }
        } finally {
            lock.unlock();
        }
    }

    /** The broker's count leaves out what a scan holds. So a lower one counts only if the lock is free, or no other is known. */
    long steadyCount(String queue, long ready) {
        Long last = counts.get(queue);
        if (last != null && ready < last && (local(queue).isLocked() || !locks.isAbandoned(Names.lock(queue)))) {
            return last;
        }
        counts.put(queue, ready);
        return ready;
    }

    private ReentrantLock local(String queue) {
        return local.computeIfAbsent(queue, name -> new ReentrantLock(true));
    }

    private String claim(String queue, long deadline) throws IOException, InterruptedException {
        long suspiciousFrom = System.nanoTime() + SUSPICIOUS_AFTER.toNanos();
        while (true) {
            String marker = locks.tryClaim(Names.lock(queue), System.nanoTime() - suspiciousFrom > 0);
            if (marker != null) {
                return marker;
            }
            if (deadline - System.nanoTime() < 0) {
                throw busy(queue);
            }
            Thread.sleep(POLL.toMillis());
        }
    }

    private static TransportUnavailableException busy(String queue) {
        return new TransportUnavailableException(
                "Another caller is still working on the dead letters in '" + queue + "'. Try again later");
    }

    interface Work<T> {
        T run() throws IOException;
    }
}
