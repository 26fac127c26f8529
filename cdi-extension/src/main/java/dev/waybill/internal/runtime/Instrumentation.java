package dev.waybill.internal.runtime;

import dev.waybill.internal.client.SendTracer;
import dev.waybill.internal.contract.Operation;
import dev.waybill.internal.dispatch.Dispatcher;
import dev.waybill.internal.plan.QueuePlan;
import dev.waybill.internal.plan.TransportPlan;

/** A participant that traces messages. It wraps their paths at deployment, so that none is slower without it. */
public interface Instrumentation extends Participant {
    /** What the queue's workers call in place of the given dispatcher. */
    Dispatcher around(QueuePlan queue, Dispatcher dispatch);

    /** The tracer of a client method that has a transport. */
    SendTracer sends(Operation operation, TransportPlan transport);
}
