package dev.waybill.opentelemetry;

import static java.util.Objects.requireNonNull;

import dev.waybill.internal.cdi.AddOn;
import dev.waybill.internal.cdi.SyntheticBeans;
import dev.waybill.internal.client.SendTracer;
import dev.waybill.internal.config.Libraries;
import dev.waybill.internal.contract.Operation;
import dev.waybill.internal.dispatch.Dispatcher;
import dev.waybill.internal.plan.QueuePlan;
import dev.waybill.internal.plan.TransportPlan;
import dev.waybill.internal.runtime.Instrumentation;
import io.opentelemetry.api.OpenTelemetry;
import jakarta.enterprise.context.Dependent;
import jakarta.enterprise.inject.Default;
import jakarta.enterprise.inject.spi.AfterBeanDiscovery;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Puts spans and metrics around one application's messages. */
final class Telemetry implements Instrumentation {
    private static final System.Logger LOG = System.getLogger(Telemetry.class.getName());

    private volatile AddOn.@Nullable Context context;
    private volatile @Nullable Signals signals;
    private volatile @Nullable Gauges gauges;

    void addBeans(AfterBeanDiscovery event) {
        AddOn addOn = deployed -> {
            context = deployed;
            return List.of(this);
        };
        SyntheticBeans.add(event, Telemetry.class, AddOn.class, Default.Literal.INSTANCE, Dependent.class, () -> addOn);
        if (Libraries.has("dev.waybill.grpc.GrpcClient")) {
            GrpcTracing.addBeans(event, this::signals);
        }
    }

    @Override
    public Dispatcher around(QueuePlan queue, Dispatcher dispatch) {
        return new TracedDispatch(queue, dispatch, this::signals);
    }

    @Override
    public SendTracer sends(Operation operation, TransportPlan transport) {
        return new TracedSends(operation, transport, this::signals);
    }

    @Override
    public void start() {
        gauges = new Gauges(
                signals().meter,
                requireNonNull(context).engine().get(),
                requireNonNull(context).threads().internal());
    }

    @Override
    public void stopIntake() {
        Optional.ofNullable(gauges).ifPresent(Gauges::close);
        gauges = null;
    }

    @Override
    public void close(Duration grace) {
        stopIntake();
    }

    /** Looked up late, since a container may build its instance only once it has started. */
    private Signals signals() {
        Signals known = signals;
        return known == null ? lookUp() : known;
    }

    private synchronized Signals lookUp() {
        if (signals == null) {
            signals = new Signals(requireNonNull(context)
                    .beans()
                    .instance(OpenTelemetry.class)
                    .orElseGet(() -> {
                        LOG.log(
                                System.Logger.Level.WARNING,
                                "Waybill records no telemetry, as there is no OpenTelemetry bean; "
                                        + "turn on MicroProfile Telemetry, or produce one");
                        return OpenTelemetry.noop();
                    }));
        }
        return signals;
    }
}
