package dev.waybill.opentelemetry;

import dev.waybill.Settlement;
import dev.waybill.internal.dispatch.Dispatcher;
import dev.waybill.internal.dispatch.HandlerTimeout;
import dev.waybill.internal.dispatch.ReceivedMessage;
import dev.waybill.internal.plan.QueuePlan;
import dev.waybill.spi.Wire;
import io.opentelemetry.api.common.Attributes;
import io.opentelemetry.api.common.AttributesBuilder;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanBuilder;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.Scope;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A span around each callback of a queue, and a count of each outcome. */
final class TracedDispatch implements Dispatcher {
    private record Destination(String spanName, Attributes attributes, Attributes handled) {}

    private final QueuePlan queue;
    private final Dispatcher next;
    private final Supplier<Signals> signals;
    private final SpanKind kind;
    private final Map<String, Destination> byPattern;
    private final Destination whole;

    TracedDispatch(QueuePlan queue, Dispatcher next, Supplier<Signals> signals) {
        this.queue = queue;
        this.next = next;
        this.signals = signals;
        kind = queue.spec().request() ? SpanKind.SERVER : SpanKind.CONSUMER;
        byPattern = Stream.concat(
                        queue.spec().patterns().stream(),
                        queue.handlers().stream()
                                .map(handler -> handler.contract().pattern()))
                .distinct()
                .collect(Collectors.toMap(pattern -> pattern, this::destination));
        whole = destination(Keys.destination(queue));
    }

    @Override
    public void dispatch(List<? extends ReceivedMessage> messages, HandlerTimeout handlerTimeout) {
        Signals to = signals.get();
        Destination destination = destinationOf(messages.get(0));
        // A relay's batch is an accident of timing, so each of its events gets a span in its own trace.
        List<Context> spans = queue.isOutbox()
                ? messages.stream()
                        .map(message -> begin(to, destination, List.of(message)))
                        .toList()
                : List.of(begin(to, destination, messages));
        to.inFlight.add(messages.size(), destination.attributes());
        long began = System.nanoTime();
        try (Scope current = spans.get(0).makeCurrent()) {
            next.dispatch(messages, handlerTimeout);
        } finally {
            String trouble = null;
            for (ReceivedMessage message : messages) {
                trouble = trouble == null ? message.trouble() : trouble;
                count(to, destination, message);
            }
            to.processDuration.record(Signals.secondsSince(began), Keys.withError(destination.attributes(), trouble));
            to.inFlight.add(-messages.size(), destination.attributes());
            for (int i = 0; i < spans.size(); i++) {
                Span span = Span.fromContext(spans.get(i));
                if (spans.size() == messages.size()) {
                    span.setAttribute(Keys.OUTCOME, outcomeOf(messages.get(i)));
                }
                Signals.end(span, queue.isOutbox() ? messages.get(i).trouble() : trouble);
            }
        }
    }

    @Override
    public void stored(ReceivedMessage message, Settlement.Dead death) {
        signals.get()
                .deadLetters
                .add(
                        1,
                        destinationOf(message).attributes().toBuilder()
                                .put(Keys.REASON, death.reason())
                                .build());
        next.stored(message, death);
    }

    @Override
    public void dropped(ReceivedMessage message) {
        signals.get()
                .consumed
                .add(
                        1,
                        destinationOf(message).attributes().toBuilder()
                                .put(Keys.OUTCOME, "dropped")
                                .build());
        next.dropped(message);
    }

    @Override
    public boolean postponeIfEarly(ReceivedMessage message) {
        boolean early = next.postponeIfEarly(message);
        if (early) {
            signals.get()
                    .consumed
                    .add(
                            1,
                            destinationOf(message).attributes().toBuilder()
                                    .put(Keys.OUTCOME, "delayed")
                                    .build());
        }
        return early;
    }

    @Override
    public @Nullable String keyOf(ReceivedMessage message) {
        return next.keyOf(message);
    }

    @Override
    public int batchSize() {
        return next.batchSize();
    }

    @Override
    public boolean together(ReceivedMessage first, ReceivedMessage second) {
        return next.together(first, second);
    }

    /** One message continues its sender's trace. A batch has many senders, and links to them. */
    private Context begin(Signals to, Destination destination, List<? extends ReceivedMessage> messages) {
        Context parent = messages.size() == 1 ? to.extract(messages.get(0)) : Context.root();
        SpanBuilder span = to.tracer
                .spanBuilder(destination.spanName())
                .setParent(parent)
                .setSpanKind(kind)
                .setAllAttributes(destination.attributes());
        if (messages.size() > 1) {
            span.setAttribute(Keys.BATCH_SIZE, (long) messages.size());
            messages.forEach(message ->
                    span.addLink(Span.fromContext(to.extract(message)).getSpanContext()));
        }
        return parent.with(span.startSpan());
    }

    private static void count(Signals to, Destination destination, ReceivedMessage message) {
        String outcome = outcomeOf(message);
        to.consumed.add(
                1,
                outcome.equals("handled")
                        ? destination.handled()
                        : Keys.withError(destination.attributes(), message.trouble()).toBuilder()
                                .put(Keys.OUTCOME, outcome)
                                .build());
        if (outcome.equals("retried")) {
            to.retries.add(1, destination.attributes());
        }
    }

    private static String outcomeOf(ReceivedMessage message) {
        if (message.isProbe()) {
            return "probe";
        }
        if (message.isIgnored()) {
            return "ignored";
        }
        Settlement settlement = message.settlement();
        if (settlement instanceof Settlement.Ack) {
            return message.trouble() == null ? "handled" : "failed";
        }
        if (settlement instanceof Settlement.Retry) {
            return message.postponedSince() == null ? "retried" : "postponed";
        }
        return settlement == null ? "abandoned" : "dead";
    }

    /** A pattern from the wire names nothing unless the queue has it. */
    private Destination destinationOf(ReceivedMessage message) {
        return byPattern.size() == 1 ? whole : byPattern.getOrDefault(message.header(Wire.PATTERN), whole);
    }

    private Destination destination(String name) {
        String verb = queue.isOutbox() ? "relay" : "process";
        AttributesBuilder where = queue.spec().topic()
                ? Keys.of(queue, queue.spec().pattern()).put(Keys.PATTERN, name)
                : Keys.of(queue, name);
        if (queue.isBroadcast()) {
            where.put(Keys.BROADCAST, true);
        }
        Attributes attributes = Keys.operation(where, verb, "process");
        return new Destination(
                verb + " " + name,
                attributes,
                attributes.toBuilder().put(Keys.OUTCOME, "handled").build());
    }
}
