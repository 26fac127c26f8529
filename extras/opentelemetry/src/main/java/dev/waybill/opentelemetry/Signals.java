package dev.waybill.opentelemetry;

import dev.waybill.MessageMetadata;
import dev.waybill.WithHeaders;
import io.opentelemetry.api.OpenTelemetry;
import io.opentelemetry.api.metrics.DoubleHistogram;
import io.opentelemetry.api.metrics.LongCounter;
import io.opentelemetry.api.metrics.LongUpDownCounter;
import io.opentelemetry.api.metrics.Meter;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.propagation.TextMapGetter;
import io.opentelemetry.context.propagation.TextMapPropagator;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** The tracer, the propagator and the instruments that messages are counted on. */
final class Signals {
    private static final String SCOPE = "dev.waybill";
    private static final String MESSAGES = "{message}";

    /** The boundaries that the semantic conventions advise, in seconds. */
    private static final List<Double> BUCKETS =
            List.of(0.005, 0.01, 0.025, 0.05, 0.075, 0.1, 0.25, 0.5, 0.75, 1.0, 2.5, 5.0, 7.5, 10.0);

    private static final TextMapGetter<WithHeaders> HEADERS = new TextMapGetter<>() {
        @Override
        public Iterable<String> keys(WithHeaders carrier) {
            return carrier instanceof MessageMetadata message
                    ? message.headers().asMap().keySet()
                    : List.of();
        }

        @Override
        public @Nullable String get(@Nullable WithHeaders carrier, String name) {
            return carrier == null ? null : carrier.header(name);
        }
    };

    final Tracer tracer;
    final Meter meter;
    final LongCounter sent;
    final DoubleHistogram sendDuration;
    final LongCounter consumed;
    final DoubleHistogram processDuration;
    final LongUpDownCounter inFlight;
    final LongCounter retries;
    final LongCounter deadLetters;
    private final TextMapPropagator propagator;

    Signals(OpenTelemetry telemetry) {
        tracer = telemetry.getTracer(SCOPE);
        meter = telemetry.getMeter(SCOPE);
        propagator = telemetry.getPropagators().getTextMapPropagator();
        sent = counter("messaging.client.sent.messages", "Events and requests that clients tried to send");
        sendDuration = seconds("messaging.client.operation.duration", "From a client's call to its confirm or reply");
        consumed = counter("messaging.client.consumed.messages", "Deliveries, by outcome");
        processDuration = seconds("messaging.process.duration", "Middleware, guards, decoding and the handler");
        inFlight = meter.upDownCounterBuilder("waybill.in_flight")
                .setUnit(MESSAGES)
                .setDescription("Messages in running handlers")
                .build();
        retries = counter("waybill.retries", "Deliveries that ended in a retry");
        deadLetters = counter("waybill.dead_letters", "Dead letters that the broker has stored");
    }

    /** The sender's context, and nothing of this thread's. */
    Context extract(WithHeaders message) {
        return propagator.extract(Context.root(), message, HEADERS);
    }

    void inject(Context context, BiConsumer<String, String> header) {
        propagator.inject(context, header, (ignored, name, value) -> header.accept(name, value));
    }

    /** Records the kind of an error and never its message, which may quote a payload. */
    static void end(Span span, @Nullable String errorType) {
        if (errorType != null) {
            span.setAttribute(Keys.ERROR_TYPE, errorType).setStatus(StatusCode.ERROR);
        }
        span.end();
    }

    static double secondsSince(long nanoTime) {
        return (System.nanoTime() - nanoTime) / 1e9;
    }

    private LongCounter counter(String name, String description) {
        return meter.counterBuilder(name)
                .setUnit(MESSAGES)
                .setDescription(description)
                .build();
    }

    private DoubleHistogram seconds(String name, String description) {
        return meter.histogramBuilder(name)
                .setUnit("s")
                .setDescription(description)
                .setExplicitBucketBoundariesAdvice(BUCKETS)
                .build();
    }
}
