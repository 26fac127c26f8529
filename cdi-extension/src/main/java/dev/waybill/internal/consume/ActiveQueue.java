package dev.waybill.internal.consume;

import dev.waybill.internal.connection.ReconnectingTransport;
import dev.waybill.internal.dispatch.CircuitBreaker;
import dev.waybill.internal.dispatch.Dispatcher;
import dev.waybill.internal.dispatch.Observers;
import dev.waybill.internal.plan.QueuePlan;
import dev.waybill.internal.threads.Threads;
import dev.waybill.internal.time.Timekeeper;
import dev.waybill.spi.Feature;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;

/**
 * An active queue, with all that reading it takes.
 *
 * @param pausedByOperator shared by all of its consumers in this replica
 */
public record ActiveQueue(
        QueuePlan plan,
        ReconnectingTransport connection,
        Dispatcher dispatcher,
        CircuitBreaker breaker,
        Observers observers,
        AtomicBoolean pausedByOperator,
        RunCounts runs,
        Threads threads,
        Timekeeper time) {
    /** Whether the broker takes an unstarted message back. A request would return as one that may have run. */
    boolean canRelease() {
        return !plan.spec().request()
                && !plan.isBroadcast()
                && connection.plan().capabilities().redelivery();
    }

    /** Whether it is the former queue of a pattern on a topic, and the broker does not have it. */
    public boolean isGone() {
        return plan.former()
                && connection.plan().has(Feature.LOOK_UP)
                && !connection.transport().exists(plan.spec());
    }

    QueueReader newReader(SettlementCounts counts, BooleanSupplier wanted) {
        if (plan.spec().request()) {
            return new RequestReader(this, wanted);
        }
        return switch (plan.sharing()) {
            case COMPETING -> new EventReader(this, counts, wanted);
            case ORDERED -> new OrderedReader(this, counts, wanted);
            case BROADCAST -> new BroadcastReader(this, wanted);
        };
    }
}
