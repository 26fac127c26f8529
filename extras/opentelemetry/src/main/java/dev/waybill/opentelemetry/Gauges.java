package dev.waybill.opentelemetry;

import dev.waybill.internal.connection.ReconnectingTransport;
import dev.waybill.internal.consume.ActiveQueue;
import dev.waybill.internal.runtime.Engine;
import dev.waybill.internal.time.Deadline;
import io.opentelemetry.api.common.Attributes;
import io.opentelemetry.api.metrics.Meter;
import io.opentelemetry.api.metrics.ObservableLongCounter;
import io.opentelemetry.api.metrics.ObservableLongGauge;
import java.time.Duration;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** The metrics that are read when the exporter asks: reconnects, backlogs and states. */
final class Gauges {
    private static final System.Logger LOG = System.getLogger(Gauges.class.getName());
    private static final long PATIENCE_SECONDS = 2;

    private final Engine engine;
    private final Executor executor;
    private final ObservableLongCounter reconnects;
    private final ObservableLongGauge backlog;
    private final ObservableLongGauge states;
    private final Map<ReconnectingTransport, CompletableFuture<Map<Attributes, Long>>> surveys = new HashMap<>();

    Gauges(Meter meter, Engine engine, Executor executor) {
        this.engine = engine;
        this.executor = executor;
        reconnects = meter.counterBuilder("waybill.reconnects")
                .setUnit("{connection}")
                .setDescription("Connections made again after a loss")
                .buildWithCallback(value -> engine.connections()
                        .forEach(connection -> value.record(
                                connection.reconnects(),
                                Keys.of(connection.plan()).build())));
        backlog = meter.gaugeBuilder("waybill.backlog")
                .ofLongs()
                .setUnit("{message}")
                .setDescription("Events that wait at the broker")
                .buildWithCallback(value -> backlogs().forEach((queue, count) -> value.record(count, queue)));
        states = meter.gaugeBuilder("waybill.queue.state")
                .ofLongs()
                .setDescription("1 for the state that each queue is in")
                .buildWithCallback(value -> engine.queueAdmin()
                        .states()
                        .forEach((queue, state) -> value.record(
                                1,
                                Keys.of(queue, Keys.destination(queue))
                                        .put(Keys.BROADCAST, queue.isBroadcast())
                                        .put("waybill.state", state.name().toLowerCase(Locale.ROOT))
                                        .build())));
    }

    void close() {
        reconnects.close();
        backlog.close();
        states.close();
    }

    /** Asks on other threads, one for each broker, so that a silent one holds up neither the export nor the rest. */
    private synchronized Map<Attributes, Long> backlogs() {
        for (ReconnectingTransport connection : engine.connections()) {
            surveys.compute(
                    connection,
                    (key, last) -> last == null || last.isDone()
                            ? CompletableFuture.supplyAsync(() -> survey(connection), executor)
                            : last);
        }
        Deadline deadline = Deadline.after(Duration.ofSeconds(PATIENCE_SECONDS));
        Map<Attributes, Long> all = new HashMap<>();
        for (CompletableFuture<Map<Attributes, Long>> survey : surveys.values()) {
            try {
                all.putAll(survey.get(deadline.left().toNanos(), TimeUnit.NANOSECONDS));
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            } catch (ExecutionException | TimeoutException e) {
                LOG.log(System.Logger.Level.DEBUG, "A broker gave no backlog", e);
            }
        }
        return all;
    }

    private Map<Attributes, Long> survey(ReconnectingTransport connection) {
        Map<Attributes, Long> counts = new HashMap<>();
        for (ActiveQueue queue : engine.queues().events()) {
            if (queue.connection().equals(connection) && !queue.plan().isBroadcast() && !queue.isGone()) {
                connection
                        .transport()
                        .backlog(queue.plan().spec())
                        .ifPresent(count -> counts.put(
                                Keys.of(queue.plan(), Keys.destination(queue.plan()))
                                        .build(),
                                count));
            }
        }
        return counts;
    }
}
