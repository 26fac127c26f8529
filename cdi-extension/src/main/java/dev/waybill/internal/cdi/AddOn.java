package dev.waybill.internal.cdi;

import dev.waybill.internal.codec.Codecs;
import dev.waybill.internal.config.Settings;
import dev.waybill.internal.contract.Contracts;
import dev.waybill.internal.dispatch.DeliveryScope;
import dev.waybill.internal.dispatch.FailureLog;
import dev.waybill.internal.dispatch.Observers;
import dev.waybill.internal.report.Problems;
import dev.waybill.internal.runtime.Engine;
import dev.waybill.internal.runtime.Participant;
import dev.waybill.internal.threads.Threads;
import dev.waybill.internal.time.Timekeeper;
import java.util.List;
import java.util.function.Supplier;

/** A bean through which another Waybill module joins the deployment's report, configuration and lifecycle. */
public interface AddOn {
    /** What a module may use. The two suppliers answer only once the deployment has succeeded. */
    record Context(
            Beans beans,
            Contracts contracts,
            Settings settings,
            Problems problems,
            Threads threads,
            Timekeeper time,
            Supplier<DeliveryScope> scopes,
            Observers observers,
            FailureLog failures,
            Supplier<Codecs> codecs,
            Supplier<Engine> engine) {}

    /** Reads keys and reports problems. It acquires nothing, since a failed deployment closes no participant. */
    List<Participant> deploy(Context context);
}
