package dev.waybill.internal.dispatch;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.waybill.Headers;
import dev.waybill.InboundMessage;
import dev.waybill.Local;
import dev.waybill.MessageContext;
import dev.waybill.Settlement;
import dev.waybill.internal.content.BinaryCloudEvent;
import dev.waybill.internal.content.Body;
import dev.waybill.internal.plan.QueuePlan;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.Text;
import dev.waybill.spi.Wire;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A delivery with what dispatch learns of it. One thread has it at a time. */
public class ReceivedMessage implements InboundMessage, MessageContext<Object> {
    private final Delivery delivery;
    private final long receivedAt;

    String pattern = "";
    int version;

    /** Whether its version is above all that this replica has. */
    boolean tooNew;

    boolean probe;

    /** How long a request's caller still waited at {@link #receivedAt}, or 0 if it did not say. */
    long timeoutNanos;

    /** Null until it is routed. */
    @Nullable
    QueuePlan queue;

    /** What its contract reads, without any compression or envelope. */
    @Nullable
    Body body;

    /** The attributes of a CloudEvent. They are read from the headers at first use. */
    @Nullable
    Headers attributes;

    @Nullable
    String payloadId;

    @Nullable
    Instant postponedSince;

    @Nullable
    Route route;

    @Nullable
    Rejection rejection;

    @Nullable
    Throwable guardFailure;

    @Nullable
    Object payload;

    @Nullable
    Instant deadline;

    @Nullable
    Settlement settlement;

    @Nullable
    Throwable failure;

    private @Nullable Map<Local<?>, Object> locals;

    public ReceivedMessage(Delivery delivery, long receivedAt) {
        this.delivery = delivery;
        this.receivedAt = receivedAt;
    }

    public final Delivery delivery() {
        return delivery;
    }

    public final long receivedAt() {
        return receivedAt;
    }

    public final String handlerName() {
        return route == null ? "no handler" : route.name();
    }

    /** Whether it was only an outbox's test for room. */
    public final boolean isProbe() {
        return probe;
    }

    /** Why it was not handled: one of Waybill's reasons, or the class of what was thrown. Null if it was. */
    public final @Nullable String trouble() {
        if (rejection != null) {
            return rejection.reason();
        }
        if (failure != null) {
            return failure.getClass().getName();
        }
        return settlement instanceof Settlement.Dead dead ? dead.reason() : null;
    }

    /** The outcome of dispatch. Null if the message is to stay unsettled. */
    public final @Nullable Settlement settlement() {
        return settlement;
    }

    /** Null unless its settlement is a retry that uses no attempt. */
    public final @Nullable Instant postponedSince() {
        return postponedSince;
    }

    /** Makes the outcome a retry that uses no attempt. The time of an earlier postponement is kept. */
    public final void postpone(Duration delay, Instant now) {
        postponedSince = requireNonNullElse(delivery.postponedSince(), now);
        settlement = new Settlement.Retry(delay);
    }

    /** How long it has been postponed. Another replica's clock may be ahead, and a sender's header far ahead. */
    final Duration postponedFor(Instant now) {
        return Duration.between(requireNonNullElse(delivery.postponedSince(), now), now)
                .abs();
    }

    @Override
    public final Object payload() {
        return requireNonNull(payload);
    }

    @Override
    public final String pattern() {
        return pattern;
    }

    @Override
    public final int version() {
        return version;
    }

    @Override
    public final @Nullable String id() {
        String own = delivery.header(Wire.ID);
        if (queue == null || isPresent(own)) {
            return own;
        }
        String source = attribute("ce-source");
        String event = attribute("ce-id");
        if (source != null && isPresent(event)) {
            // A source is a URI, which has no space of its own.
            return source.replace(" ", "%20") + " " + event;
        }
        String idHeader = queue.policy().foreign().idHeader();
        String named = idHeader == null ? null : header(idHeader);
        if (isPresent(named)) {
            return named;
        }
        return isPresent(payloadId) ? payloadId : own;
    }

    @Override
    public final int attempt() {
        return delivery.attempt();
    }

    @Override
    public final @Nullable String header(String name) {
        String derived = null;
        if (BinaryCloudEvent.isAttribute(name)) {
            derived = attribute(name);
        } else if (name.equalsIgnoreCase(Wire.ROUTING_KEY)) {
            derived = routingKey();
        }
        return derived != null ? derived : delivery.header(name);
    }

    @Override
    public final Headers headers() {
        Map<String, String> derived = new HashMap<>(attributes().asMap());
        String routingKey = routingKey();
        if (routingKey != null) {
            derived.put(Wire.ROUTING_KEY, routingKey);
        }
        if (derived.isEmpty()) {
            return delivery.headers();
        }
        Map<String, String> all = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        all.putAll(delivery.headers().asMap());
        all.putAll(derived);
        return Headers.of(all);
    }

    @Override
    public final byte[] bytes() {
        return delivery.body().clone();
    }

    @Override
    public final Optional<Instant> deadline() {
        return Optional.ofNullable(deadline);
    }

    @Override
    @SuppressWarnings("unchecked") // Only set writes, and it takes a V.
    public final <V> Optional<V> get(Local<V> local) {
        return Optional.ofNullable(locals == null ? null : (V) locals.get(local));
    }

    @Override
    public final <V> void set(Local<V> local, V value) {
        if (locals == null) {
            locals = new HashMap<>();
        }
        locals.put(local, value);
    }

    /** Fit for a log. */
    @Override
    public final String toString() {
        return "'" + Text.line(pattern) + "' (id " + Text.line(id()) + ", attempt " + attempt() + ")";
    }

    private @Nullable String attribute(String name) {
        return attributes().header(name);
    }

    private Headers attributes() {
        if (queue == null) {
            return Headers.empty();
        }
        if (attributes == null) {
            attributes = BinaryCloudEvent.read(delivery, queue.activeTransport().cloudEventsBinding());
        }
        return attributes;
    }

    /** A transport gives the key of an adopted queue's message as its pattern, and keeps that in each copy. */
    private @Nullable String routingKey() {
        return queue == null || queue.spec().address() == null ? null : delivery.header(Wire.PATTERN);
    }

    private static boolean isPresent(@Nullable String value) {
        return value != null && !value.isBlank();
    }
}
