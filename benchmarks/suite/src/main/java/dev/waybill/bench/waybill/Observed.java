package dev.waybill.bench.waybill;

import dev.waybill.opentelemetry.TelemetryExtension;
import dev.waybill.tck.app.Application;
import io.opentelemetry.api.OpenTelemetry;
import io.opentelemetry.api.trace.propagation.W3CTraceContextPropagator;
import io.opentelemetry.context.propagation.ContextPropagators;
import io.opentelemetry.sdk.OpenTelemetrySdk;
import io.opentelemetry.sdk.metrics.SdkMeterProvider;
import io.opentelemetry.sdk.testing.exporter.InMemoryMetricReader;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.export.BatchSpanProcessor;
import io.opentelemetry.sdk.trace.export.SpanExporter;
import io.opentelemetry.sdk.trace.samplers.Sampler;

/** Turns telemetry on. Spans are batched as for an export and then dropped, so that no collector's cost is counted. */
final class Observed {
    private Observed() {}

    static Application.Builder with(Application.Builder application, int percentSampled) {
        return application
                .extension(TelemetryExtension::new)
                .instance(
                        OpenTelemetry.class,
                        OpenTelemetrySdk.builder()
                                .setTracerProvider(SdkTracerProvider.builder()
                                        .setSampler(
                                                Sampler.parentBased(Sampler.traceIdRatioBased(percentSampled / 100.0)))
                                        .addSpanProcessor(BatchSpanProcessor.builder(SpanExporter.composite())
                                                .build())
                                        .build())
                                .setMeterProvider(SdkMeterProvider.builder()
                                        .registerMetricReader(InMemoryMetricReader.create())
                                        .build())
                                .setPropagators(ContextPropagators.create(W3CTraceContextPropagator.getInstance()))
                                .build());
    }
}
