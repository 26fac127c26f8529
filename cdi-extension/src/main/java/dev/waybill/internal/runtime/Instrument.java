package dev.waybill.internal.runtime;

import dev.waybill.internal.client.SendWatch;
import dev.waybill.internal.contract.Operation;
import dev.waybill.internal.dispatch.Dispatch;
import dev.waybill.internal.plan.QueuePlan;
import dev.waybill.internal.plan.TransportPlan;

/** A participant that watches messages. It wraps their paths at deployment, so that none is slower without it. */
public interface Instrument extends Participant {
    /** What the queue's workers call in place of the given dispatch. */
    Dispatch around(QueuePlan queue, Dispatch dispatch);

    /** The watch on a client method that has a transport. */
    SendWatch sends(Operation operation, TransportPlan transport);
}
