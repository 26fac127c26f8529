package dev.waybill.internal.consume;

import static java.util.Objects.requireNonNullElse;

import dev.waybill.Settlement;
import dev.waybill.TransportUnavailableException;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.ExclusiveSource;
import dev.waybill.spi.Feature;
import dev.waybill.spi.Source;
import dev.waybill.spi.Transport;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Reads a queue as its only owner, and runs each key's events in order. Whatever goes wrong, it gives the queue up, and the
 * next owner begins at the first unsettled event.
 */
final class OrderedReader extends InPlaceReader {
    private final String owner = UUID.randomUUID().toString();
    /** The keys of the events that earlier owners left. Only the first of each can have been running. */
    private final Set<Object> inheritedKeys = new HashSet<>();

    private boolean afterCrash;
    private boolean atFirstEvent;

    OrderedReader(ActiveQueue queue, SettlementCounts counts, BooleanSupplier wanted) {
        super(queue, counts, wanted);
    }

    /** Only an outbox can be on a transport that keeps no order. It then has that of one replica. */
    @Override
    @Nullable
    Source openSource(Transport transport) {
        if (!queue.connection().plan().has(Feature.ORDER)) {
            return super.openSource(transport);
        }
        declare(transport);
        return transport.tryOwn(queue.plan().spec(), owner);
    }

    @Override
    void opened(UnsettledMessages unsettled) {
        inheritedKeys.clear();
        atFirstEvent = true;
        afterCrash = !queue.plan().isOutbox()
                && !(unsettled.source() instanceof ExclusiveSource source && source.followsCleanStop());
    }

    /** An outbox reads no further rows of a destination that fails, so those that it has can stay outside its window. */
    @Override
    int allowance() {
        return queue.plan().isOutbox()
                ? behindFailures()
                : (int) Math.min(
                        lines.blocked(),
                        Math.min(sizer.spare(), queue.plan().spec().prefetch() - sizer.window()));
    }

    @Override
    boolean readInto(int window, int limit, boolean mayWait) {
        UnsettledMessages unsettled = unsettled();
        if (queue.plan().isOutbox() && unsettled.source() instanceof ExclusiveSource rows) {
            rows.passOver(lines.failingKeys().stream().map(Object::toString).collect(Collectors.toSet()));
        }
        List<Delivery> deliveries = fetch(window, limit, limit, mayWait);
        List<HeldMessage> due = withoutEarly(unsettled.hold(deliveries));
        due.forEach(this::prepare);
        workers.add(due);
        return !deliveries.isEmpty();
    }

    @Override
    public boolean mayStart() {
        UnsettledMessages unsettled = current();
        return wanted.getAsBoolean() && unsettled != null && unsettled.isOwned();
    }

    /** A follower waits for a dead letter to be stored, and all wait for a suspect to be acknowledged. */
    @Override
    void conclude(HeldMessage message) {
        if (retryInPlace(message)) {
            return;
        }
        if (message.suspect || !(message.settlement() instanceof Settlement.Ack)) {
            message.afterSettlement = () -> workers.update(() -> lines.settled(message));
        }
        if (message.settlement() == null) {
            message.holder.failed(new TransportUnavailableException("An event was left unsettled"));
        }
        message.holder.settle(message);
    }

    /** An event that has failed here is not released, so that the change of owner counts as an attempt. */
    @Override
    void stopIntake(@Nullable UnsettledMessages unsettled) {
        List<HeldMessage> unstarted = removeWaiting();
        if (unsettled != null) {
            boolean exclusive = unsettled.source() instanceof ExclusiveSource;
            unsettled.release(unstarted.stream()
                    .filter(message -> !exclusive || !message.hasFailedInPlace())
                    .toList());
        }
    }

    /** Another replica may be about to run the same events, and their outcomes here can no longer be stored. */
    @Override
    void salvage(UnsettledMessages broken) {
        var unusedEvents = removeWaiting();
        var unusedNames = describeWorkers(Worker::abandon);
        changed.await(() -> workers.isIdle() || isAbandoned());
    }

    @Override
    void tick() {
        super.tick();
        UnsettledMessages unsettled = current();
        if (unsettled != null && unsettled.failure() == null && !unsettled.isOwned()) {
            unsettled.failed(
                    new TransportUnavailableException("This replica's hold on the queue was not renewed in time"));
        }
    }

    /**
     * All events in hand come back from each crash, so the count cannot tell its cause. But suspects run one at a time, and the
     * cause is then the first that the next owner reads.
     */
    private void prepare(HeldMessage message) {
        message.orderKey = requireNonNullElse(queue.dispatcher().keyOf(message), "");
        if (message.delivery().returns() > 0) {
            message.countReturns(inheritedKeys.add(message.orderKey));
            message.suspect = afterCrash && CrashLoopDetector.isSuspect(message.delivery());
            if (!afterCrash || !atFirstEvent) {
                message.excuseCrashes();
            }
        }
        atFirstEvent = false;
    }
}
