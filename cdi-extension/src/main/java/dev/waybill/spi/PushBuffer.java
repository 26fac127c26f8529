package dev.waybill.spi;

import static java.util.Objects.requireNonNullElse;

import dev.waybill.MessagingException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Where a broker's pushes wait for {@link Source#read}. Any thread adds; one thread reads.
 *
 * @param <D> the transport's kind of delivery
 */
public final class PushBuffer<D extends Delivery> {
    private final ReentrantLock lock = new ReentrantLock();
    private final Condition changed = lock.newCondition();
    private final ArrayDeque<D> waiting = new ArrayDeque<>();
    private long bytes;
    private boolean woken;
    private @Nullable MessagingException failure;

    /** Adds a delivery, and returns how many bytes now wait. */
    public long add(D delivery) {
        lock.lock();
        try {
            waiting.add(delivery);
            bytes += delivery.weight();
            changed.signal();
            return bytes;
        } finally {
            lock.unlock();
        }
    }

    /** Whether at least this many deliveries, or this many bytes, wait. */
    public boolean holds(int count, long byteCount) {
        lock.lock();
        try {
            return waiting.size() >= count || bytes >= byteCount;
        } finally {
            lock.unlock();
        }
    }

    /** Takes up to {@code max}, waiting for the first. Once empty, it throws what {@link #fail} was given. */
    public List<Delivery> take(int max, Duration wait) {
        lock.lock();
        try {
            long left = wait.toNanos();
            while (waiting.isEmpty() && failure == null && !woken && left > 0) {
                left = changed.awaitNanos(left);
            }
            woken = false;
            if (waiting.isEmpty() && failure != null) {
                throw failure;
            }
            return remove(max);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new MessagingException("Interrupted while reading", e);
        } finally {
            lock.unlock();
        }
    }

    /** Takes all that waits. */
    public List<Delivery> takeAll() {
        lock.lock();
        try {
            return remove(waiting.size());
        } finally {
            lock.unlock();
        }
    }

    /** Makes the current or next {@link #take} return at once. */
    public void wake() {
        lock.lock();
        try {
            woken = true;
            changed.signal();
        } finally {
            lock.unlock();
        }
    }

    /** Says that nothing more will come. */
    public void fail(MessagingException cause) {
        lock.lock();
        try {
            failure = requireNonNullElse(failure, cause);
            changed.signal();
        } finally {
            lock.unlock();
        }
    }

    private List<Delivery> remove(int max) {
        List<Delivery> taken = new ArrayList<>(Math.min(max, waiting.size()));
        while (taken.size() < max && !waiting.isEmpty()) {
            D next = waiting.remove();
            bytes -= next.weight();
            taken.add(next);
        }
        return taken;
    }
}
