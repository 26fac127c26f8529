package dev.waybill.opentelemetry;

import dev.waybill.internal.client.SendTracer;
import dev.waybill.internal.contract.Operation;
import dev.waybill.internal.plan.TransportPlan;
import io.opentelemetry.api.common.Attributes;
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

    TracedSends(Operation operation, TransportPlan transport, Supplier<Signals> signals) {
        this.signals = signals;
        String verb = operation.request() ? "request" : "send";
        name = verb + " " + operation.pattern();
        kind = operation.request() ? SpanKind.CLIENT : SpanKind.PRODUCER;
        attributes =
                Keys.operation(Keys.of(transport).put("messaging.destination.name", operation.pattern()), verb, "send");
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
                Attributes counted = Keys.withError(attributes, error);
                to.sent.add(1, counted);
                to.sendDuration.record(Signals.secondsSince(began), counted);
                Signals.end(span, error);
            }

            @Override
            public void resume(Runnable completion) {
                caller.wrap(completion).run();
            }
        };
    }
}
