package dev.waybill.internal.consume;

import dev.waybill.internal.dispatch.ReceivedMessage;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.PushSource;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Receives requests. One that has arrived runs, also at a stop, unless its source takes it back: its caller waits, and no
 * other replica has it. A {@link PushSource} hands each straight to the workers, on the broker's thread.
 */
final class RequestReader extends QueueReader {
    RequestReader(ActiveQueue queue, BooleanSupplier wanted) {
        super(queue, new FifoScheduler(queue.dispatcher()), new SettlementCounts(), wanted);
    }

    @Override
    void opened(UnsettledMessages unsettled) {
        unsettled.source().divertOverflow(this::refuse);
        if (unsettled.source() instanceof PushSource pushing) {
            pushing.pushTo(request -> accept(request, unsettled));
            pushing.watch(new Waiting(unsettled));
        }
    }

    @Override
    boolean read(boolean mayWait) {
        // A source that pushes is read only to learn of its failure, so that read needs no room.
        awaitOrThrow(() -> unsettled().source() instanceof PushSource || hasRoom(sizer.window(), mayWait));
        if (!wanted.getAsBoolean()) {
            return true;
        }
        List<Delivery> requests = fetch(sizer.window(), mayWait);
        workers.add(unsettled().hold(requests));
        return !requests.isEmpty();
    }

    @Override
    void stopIntake(@Nullable UnsettledMessages unsettled) {
        workers.add(stopPush(unsettled));
    }

    @Override
    void salvage(UnsettledMessages broken) {
        stopIntake(broken);
    }

    private void accept(Delivery request, UnsettledMessages unsettled) {
        try {
            HeldMessage held = unsettled.tryHold(request);
            if (held == null) {
                refuse(request);
            } else {
                workers.add(List.of(held));
            }
        } catch (RuntimeException | Error e) {
            unsettled.failed(e);
        }
    }

    private void refuse(Delivery request) {
        queue.dispatcher().dropped(new ReceivedMessage(request, queue.time().nanoTime()));
    }

    private final class Waiting implements PushSource.HeldRequests {
        private final UnsettledMessages unsettled;

        Waiting(UnsettledMessages unsettled) {
            this.unsettled = unsettled;
        }

        @Override
        public int room() {
            return (int) Math.max(0, sizer.byTime() - unsettled.count());
        }

        @Override
        public long longestWaitNanos() {
            return workers.longestWait(queue.time().nanoTime());
        }

        @Override
        public @Nullable Delivery takeBack() {
            // Requests are never batched.
            List<HeldMessage> next = workers.removeNext();
            if (next.isEmpty()) {
                return null;
            }
            next.get(0).holder.forget(next);
            return next.get(0).delivery();
        }
    }
}
