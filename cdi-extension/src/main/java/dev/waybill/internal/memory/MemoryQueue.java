package dev.waybill.internal.memory;

import static java.util.Objects.requireNonNullElse;

import dev.waybill.TransportUnavailableException;
import dev.waybill.internal.threads.Signal;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.QueueSpec;
import dev.waybill.spi.Settled;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.OptionalLong;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.function.Predicate;

/** One queue: messages that are ready, delayed or leased. Times are the callers', so that a test can move them. */
final class MemoryQueue {
    private static final long NEVER = Long.MAX_VALUE;

    final Signal changed = new Signal();
    final MemoryDeadLetters.Shelf deadLetters = new MemoryDeadLetters.Shelf();

    private final ArrayDeque<MemoryDelivery> ready = new ArrayDeque<>();
    private final PriorityQueue<MemoryDelivery> delayed = new PriorityQueue<>(
            Comparator.<MemoryDelivery>comparingLong(d -> d.until).thenComparingLong(d -> d.position));
    private final Set<MemoryDelivery> leased = Collections.newSetFromMap(new IdentityHashMap<>());
    private long firstLapse = NEVER;
    private long positions;
    private int readers;
    private int maxLength = Integer.MAX_VALUE;
    private volatile long version;
    private boolean deleted;
    private boolean owned;

    /** Changes whenever a waiting reader should look again. */
    long version() {
        return version;
    }

    synchronized void bound(QueueSpec.Limits limits) {
        maxLength = requireNonNullElse(limits.maxLength(), Integer.MAX_VALUE);
    }

    boolean offer(MemoryMessage message) {
        boolean wasEmpty;
        synchronized (this) {
            if (ready.size() >= maxLength) {
                return false;
            }
            wasEmpty = ready.isEmpty();
            ready.add(new MemoryDelivery(message, positions++, 1, 0, null));
            if (wasEmpty) {
                touch();
            }
        }
        if (wasEmpty) {
            changed.wake();
        }
        return true;
    }

    synchronized List<Delivery> take(Object holder, int max, long now, long leaseNanos) {
        checkExists();
        returnLapsed(now);
        while (!delayed.isEmpty() && delayed.element().until <= now) {
            ready.add(delayed.remove());
        }
        List<Delivery> taken = new ArrayList<>(Math.min(max, ready.size()));
        while (taken.size() < max && !ready.isEmpty()) {
            MemoryDelivery next = ready.remove();
            next.holder = holder;
            next.readAt = now;
            next.until = now + leaseNanos;
            firstLapse = Math.min(firstLapse, next.until);
            leased.add(next);
            taken.add(next);
        }
        return taken;
    }

    synchronized int backlog() {
        return ready.size();
    }

    synchronized void countReader(int change) {
        readers += change;
    }

    /** Returns false if it has an owner. Otherwise what earlier readers left is put back in its order. */
    synchronized boolean tryOwn() {
        if (owned) {
            return false;
        }
        owned = true;
        takeBack(delivery -> true);
        List<MemoryDelivery> all = List.copyOf(ready);
        ready.clear();
        putFirst(all);
        return true;
    }

    synchronized void disown() {
        owned = false;
    }

    /** Whether no more is held than its readers rest with, and none of them can take anything. */
    synchronized boolean isQuiet(long now, int resting, boolean full) {
        return leased.size() <= resting && (readers == 0 || full || (ready.isEmpty() && nextRetry() > now));
    }

    /** When a reader next gets a retry. */
    synchronized long nextRetry() {
        return readers == 0 || delayed.isEmpty() ? NEVER : delayed.element().until;
    }

    void wakeReaders() {
        synchronized (this) {
            touch();
        }
        changed.wake();
    }

    /** When a delay or lease next ends, if any does. */
    synchronized OptionalLong nextDue() {
        long next =
                Math.min(leased.isEmpty() ? NEVER : firstLapse, delayed.isEmpty() ? NEVER : delayed.element().until);
        return next == NEVER ? OptionalLong.empty() : OptionalLong.of(next);
    }

    synchronized boolean renew(MemoryDelivery delivery, long now, long leaseNanos) {
        boolean held = isHeld(delivery, now);
        if (held) {
            delivery.until = now + leaseNanos;
        }
        return held;
    }

    /** Ends a lease, unless it was lost. The caller holds this queue's lock across a batch. */
    synchronized boolean remove(MemoryDelivery delivery, long now) {
        checkExists();
        return delivery.until > now && leased.remove(delivery);
    }

    synchronized void delay(MemoryDelivery failed, Settled outcome, long until) {
        MemoryDelivery retry =
                new MemoryDelivery(failed.message, positions++, outcome.nextAttempt(), 0, outcome.postponedSince());
        retry.until = until;
        delayed.add(retry);
        touch();
    }

    synchronized void release(List<MemoryDelivery> unstarted, long now) {
        putFirst(unstarted.stream()
                .filter(delivery -> remove(delivery, now))
                .map(MemoryDelivery::released)
                .toList());
    }

    /** Takes back all that a holder has, as a broker does when a connection closes. */
    synchronized void abandon(Object holder) {
        takeBack(delivery -> holder.equals(delivery.holder));
    }

    void delete() {
        synchronized (this) {
            deleted = true;
        }
        wakeReaders();
    }

    private boolean isHeld(MemoryDelivery delivery, long now) {
        return delivery.until > now && leased.contains(delivery);
    }

    private void returnLapsed(long now) {
        if (firstLapse <= now) {
            takeBack(delivery -> delivery.until <= now);
            firstLapse =
                    leased.stream().mapToLong(delivery -> delivery.until).min().orElse(NEVER);
        }
    }

    private void takeBack(Predicate<MemoryDelivery> which) {
        List<MemoryDelivery> taken = leased.stream().filter(which).toList();
        taken.forEach(leased::remove);
        putFirst(taken.stream().map(MemoryDelivery::lapsed).toList());
    }

    private void putFirst(List<MemoryDelivery> returned) {
        returned.stream()
                .sorted(Comparator.<MemoryDelivery>comparingLong(delivery -> delivery.position)
                        .reversed())
                .forEach(ready::addFirst);
        touch();
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // Only written under the lock.
    private void touch() {
        version++;
    }

    private void checkExists() {
        if (deleted) {
            throw new TransportUnavailableException("The queue was deleted");
        }
    }
}
