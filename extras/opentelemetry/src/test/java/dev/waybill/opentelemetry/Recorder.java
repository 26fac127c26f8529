package dev.waybill.opentelemetry;

import static org.awaitility.Awaitility.await;

import dev.waybill.tck.app.Application;
import io.opentelemetry.api.OpenTelemetry;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.propagation.W3CTraceContextPropagator;
import io.opentelemetry.context.Scope;
import io.opentelemetry.context.propagation.ContextPropagators;
import io.opentelemetry.sdk.OpenTelemetrySdk;
import io.opentelemetry.sdk.metrics.SdkMeterProvider;
import io.opentelemetry.sdk.metrics.data.HistogramPointData;
import io.opentelemetry.sdk.metrics.data.LongPointData;
import io.opentelemetry.sdk.metrics.data.PointData;
import io.opentelemetry.sdk.testing.exporter.InMemoryMetricReader;
import io.opentelemetry.sdk.testing.exporter.InMemorySpanExporter;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.data.SpanData;
import io.opentelemetry.sdk.trace.export.SimpleSpanProcessor;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.awaitility.core.ConditionFactory;

/** An SDK whose spans and metrics a test can read. */
final class Recorder {
    final InMemorySpanExporter spans = InMemorySpanExporter.create();
    final InMemoryMetricReader metrics = InMemoryMetricReader.create();
    private final OpenTelemetry sdk = OpenTelemetrySdk.builder()
            .setTracerProvider(SdkTracerProvider.builder()
                    .addSpanProcessor(SimpleSpanProcessor.create(spans))
                    .build())
            .setMeterProvider(
                    SdkMeterProvider.builder().registerMetricReader(metrics).build())
            .setPropagators(ContextPropagators.create(W3CTraceContextPropagator.getInstance()))
            .build();

    static ConditionFactory patiently() {
        return await().atMost(Duration.ofSeconds(60)).pollDelay(Duration.ZERO).pollInterval(Duration.ofMillis(20));
    }

    Application.Builder application(Class<?>... beans) {
        return Application.of(beans)
                .extension(TelemetryExtension::new)
                .instance(OpenTelemetry.class, sdk)
                .config("waybill.transport.url", "memory:")
                .config("waybill.group", "shop")
                .config("waybill.consume", "*")
                .config("waybill.queue.prefetch", 100)
                .config("waybill.queue.retry-delay", "20ms")
                .config("waybill.client.timeout", "60s");
    }

    void inSpan(String name, Runnable work) {
        Span span = sdk.getTracer("test").spanBuilder(name).startSpan();
        try (Scope current = span.makeCurrent()) {
            work.run();
        } finally {
            span.end();
        }
    }

    /** Each span with its ancestors, as "root > child", and its error. */
    List<String> paths() {
        List<SpanData> all = spans.getFinishedSpanItems();
        return all.stream()
                .map(span -> path(span, all)
                        + Optional.ofNullable(span.getAttributes().get(Keys.ERROR_TYPE))
                                .map(error -> " ! " + error)
                                .orElse(""))
                .toList();
    }

    /** The sum of the points that have all these attribute values; for a histogram, their count. Null if there is none. */
    Long value(String metric, String... values) {
        return metrics.collectAllMetrics().stream()
                .filter(data -> data.getName().equals(metric))
                .<PointData>flatMap(data -> data.getData().getPoints().stream())
                .filter(point -> point.getAttributes().asMap().values().containsAll(List.of(values)))
                .map(point -> point instanceof HistogramPointData histogram
                        ? histogram.getCount()
                        : ((LongPointData) point).getValue())
                .reduce(Long::sum)
                .orElse(null);
    }

    private static String path(SpanData span, List<SpanData> all) {
        return all.stream()
                        .filter(parent -> parent.getSpanId().equals(span.getParentSpanId())
                                && parent.getTraceId().equals(span.getTraceId()))
                        .findFirst()
                        .map(parent -> path(parent, all) + " > ")
                        .orElse("")
                + span.getName();
    }
}
