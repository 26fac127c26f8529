package dev.waybill.internal.consume;

import dev.waybill.internal.connection.ReconnectingTransport;
import dev.waybill.internal.dispatch.Dispatcher;
import dev.waybill.internal.plan.QueuePlan;
import dev.waybill.internal.threads.Threads;
import dev.waybill.internal.time.Timekeeper;

/** An active queue, with all that reading it takes. */
public record ActiveQueue(
        QueuePlan plan, ReconnectingTransport connection, Dispatcher dispatcher, Threads threads, Timekeeper time) {
    /** Whether the broker takes an unstarted message back. A request would return as one that may have run. */
    boolean canRelease() {
        return !plan.spec().request() && connection.plan().capabilities().redelivery();
    }
}
