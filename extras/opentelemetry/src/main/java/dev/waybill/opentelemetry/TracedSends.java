package dev.waybill.opentelemetry;

import dev.waybill.MessageBus;
import dev.waybill.internal.client.SendTracer;
import dev.waybill.internal.contract.Operation;
import dev.waybill.internal.plan.TransportPlan;
import io.opentelemetry.api.common.Attributes;
import io.opentelemetry.api.common.AttributesBuilder;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.context.Context;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A span for each call of a client method, whose context travels in the message's headers. */
final class TracedSends implements SendTracer {
    private final Supplier<Signals> signals;
    private final String name;
    private final SpanKind kind;
    private final Attributes attributes;
    private final Attributes counted;

    TracedSends(Operation operation, TransportPlan transport, Supplier<Signals> signals) {
        this.signals = signals;
        String verb = operation.request() ? "request" : "send";
        kind = operation.request() ? SpanKind.CLIENT : SpanKind.PRODUCER;
        AttributesBuilder where = Keys.of(transport).put(Keys.DESTINATION, operation.destination());
        if (operation.topic() != null) {
            where.put(Keys.PATTERN, operation.pattern());
        }
        attributes = Keys.operation(where, verb, "send");
        // A bus can have any number of patterns, which would each make a span name and a series.
        boolean bus = operation.owner() == MessageBus.class;
        name = bus ? verb : verb + " " + operation.pattern();
        counted = bus ? Keys.operation(Keys.of(transport), verb, "send") : attributes;
    }

    @Override
    public Sending begin(Map<String, String> headers) {
        Signals to = signals.get();
        Context caller = Context.current();
        Span span = to.tracer
                .spanBuilder(name)
                .setParent(caller)
                .setSpanKind(kind)
                .setAllAttributes(attributes)
                .startSpan();
        to.inject(caller.with(span), (header, value) -> {
            headers.keySet().removeIf(header::equalsIgnoreCase);
            headers.put(header, value);
        });
        long began = System.nanoTime();
        return new Sending() {
            @Override
            public void end(@Nullable Throwable failure) {
                String error = failure == null ? null : failure.getClass().getName();
                Attributes series = Keys.withError(counted, error);
                to.sent.add(1, series);
                to.sendDuration.record(Signals.secondsSince(began), series);
                Signals.end(span, error);
            }

            @Override
            public void resume(Runnable completion) {
                caller.wrap(completion).run();
            }
        };
    }
}
