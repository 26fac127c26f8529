package dev.waybill.internal.memory;

import dev.waybill.TransportUnavailableException;
import dev.waybill.internal.time.Timekeeper;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.ExclusiveSource;
import dev.waybill.spi.QueueSpec;
import dev.waybill.spi.Settled;
import dev.waybill.spi.SortedBatch;
import dev.waybill.spi.Source;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/** One reader's leases on a queue. */
sealed class MemorySource implements Source {
    /** The only reader of its queue, until it closes. */
    static final class Exclusive extends MemorySource implements ExclusiveSource {
        private static final Duration FOR_EVER = Duration.ofDays(36_500);

        Exclusive(MemoryQueue queue, QueueSpec spec, Timekeeper time, Consumer<MemorySource> onClose) {
            super(queue, spec, FOR_EVER, time, onClose);
        }

        @Override
        public Duration keepAlive() {
            return FOR_EVER;
        }
    }

    private final MemoryQueue queue;
    private final MemoryDeadLetters deadLetters;
    private final Timekeeper time;
    private final long leaseNanos;
    private final Consumer<MemorySource> onClose;
    private final AtomicBoolean woken = new AtomicBoolean();
    private final AtomicBoolean closed = new AtomicBoolean();

    MemorySource(MemoryQueue queue, QueueSpec spec, Duration lease, Timekeeper time, Consumer<MemorySource> onClose) {
        this.queue = queue;
        this.deadLetters = new MemoryDeadLetters(queue, spec, time);
        this.time = time;
        this.leaseNanos = lease.toNanos();
        this.onClose = onClose;
        queue.countReader(1);
    }

    @Override
    public List<Delivery> read(int max, Duration wait) {
        long version = queue.version();
        List<Delivery> taken = take(max);
        if (!taken.isEmpty() || wait.isZero()) {
            return taken;
        }
        OptionalLong due = queue.nextDue();
        Timekeeper.Alarm alarm =
                due.isPresent() ? time.schedule(due.getAsLong() - time.nanoTime(), this::wake) : Timekeeper.Alarm.NONE;
        queue.changed.await(() -> woken.getAndSet(false) || queue.version() != version, wait);
        alarm.cancel();
        return take(max);
    }

    @Override
    public void wake() {
        woken.set(true);
        queue.changed.wake();
    }

    @Override
    public List<Delivery> stopIntake() {
        return List.of();
    }

    @Override
    public List<Delivery> renew(List<Delivery> held) {
        long now = time.nanoTime();
        return held.stream()
                .filter(delivery -> !queue.renew((MemoryDelivery) delivery, now, leaseNanos))
                .toList();
    }

    @Override
    public List<Delivery> settle(List<Settled> batch) {
        SortedBatch<MemoryDelivery> sorted = SortedBatch.of(batch, MemoryDelivery.class);
        List<Delivery> lost = new ArrayList<>();
        long now = time.nanoTime();
        Instant diedAt = time.now();
        synchronized (queue) {
            checkOpen();
            sorted.acks().forEach(ack -> endLease(ack, now, lost));
            for (SortedBatch.Retry<MemoryDelivery> retry : sorted.retries()) {
                if (endLease(retry.delivery(), now, lost)) {
                    queue.delay(
                            retry.delivery(),
                            retry.settled(),
                            now + retry.delay().toNanos());
                }
            }
            for (SortedBatch.Death<MemoryDelivery> death : sorted.deaths()) {
                if (endLease(death.delivery(), now, lost)) {
                    deadLetters.add(death, diedAt);
                }
            }
        }
        if (!sorted.retries().isEmpty()) {
            queue.changed.wake();
        }
        return lost;
    }

    @Override
    public void release(List<Delivery> unstarted) {
        queue.release(unstarted.stream().map(MemoryDelivery.class::cast).toList(), time.nanoTime());
        queue.changed.wake();
    }

    @Override
    public void close() {
        boolean first = !closed.getAndSet(true);
        if (first) {
            queue.countReader(-1);
        }
        queue.abandon(this);
        wake();
        if (first) {
            onClose.accept(this);
        }
    }

    private boolean endLease(MemoryDelivery delivery, long now, List<Delivery> lost) {
        boolean held = queue.remove(delivery, now);
        if (!held) {
            lost.add(delivery);
        }
        return held;
    }

    private List<Delivery> take(int max) {
        synchronized (queue) {
            checkOpen();
            return queue.take(this, max, time.nanoTime(), leaseNanos);
        }
    }

    private void checkOpen() {
        if (closed.get()) {
            throw new TransportUnavailableException("The source is closed");
        }
    }
}
