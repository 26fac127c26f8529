package dev.waybill.internal.dispatch;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.waybill.Headers;
import dev.waybill.InboundMessage;
import dev.waybill.InvalidMessageException;
import dev.waybill.Local;
import dev.waybill.MessageContext;
import dev.waybill.Settlement;
import dev.waybill.internal.content.BinaryCloudEvent;
import dev.waybill.internal.content.Body;
import dev.waybill.internal.contract.OrderingKeys;
import dev.waybill.internal.plan.QueuePlan;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.Settled;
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
    /** Whether its topic's queue drops its pattern. */
    boolean ignored;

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

    /** Null unless it dies of its failure. */
    @Nullable
    String stackTrace;

    /** When it is due, if that is still to come. */
    @Nullable
    Instant notBefore;

    /** What is wrong with its {@link Wire#NOT_BEFORE}. */
    @Nullable
    InvalidMessageException badDueTime;

    @Nullable
    String payloadKey;

    /** Whether it did not run, since an earlier event of its key in the same batch must be tried again. */
    boolean heldBack;

    /** False where its returns may be the fault of an event ahead of it. */
    boolean answersForCrashes = true;

    private int attemptsInPlace;
    private boolean retriedInPlace;
    private @Nullable Instant postponedInPlaceSince;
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

    public final boolean isIgnored() {
        return ignored;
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
        postponedSince = requireNonNullElse(firstPostponement(), now);
        settlement = new Settlement.Retry(delay);
    }

    /** The same, until a set time. Any later postponement counts from that. */
    final void postponeUntil(Instant due, Duration step) {
        notBefore = due;
        postponedSince = due;
        settlement = new Settlement.Retry(step);
    }

    /** How long it has been postponed. Another replica's clock may be ahead, and a sender's header far ahead. */
    final Duration postponedFor(Instant now) {
        return Duration.between(requireNonNullElse(firstPostponement(), now), now)
                .abs();
    }

    /** Its outcome, as a source takes it. */
    public final Settled outcome() {
        return new Settled(delivery, requireNonNull(settlement), attempt(), postponedSince, notBefore, stackTrace);
    }

    /** Takes back an outcome that is a retry, so that it can be dispatched again. Returns how long it must wait for that. */
    public final Duration retryInPlace(Instant now) {
        Duration wait = notBefore == null
                ? ((Settlement.Retry) requireNonNull(settlement)).delay()
                : Duration.between(now, notBefore);
        attemptsInPlace += postponedSince == null ? 1 : 0;
        retriedInPlace = true;
        postponedInPlaceSince = postponedSince;
        postponedSince = null;
        notBefore = null;
        settlement = null;
        failure = null;
        guardFailure = null;
        heldBack = false;
        payload = null;
        locals = null;
        answersForCrashes = false;
        return wait;
    }

    /** Whether a failure in this replica has cost it an attempt. */
    public final boolean hasFailedInPlace() {
        return retriedInPlace && attemptsInPlace > 0;
    }

    /** Whether each of its returns counts as an attempt. That is fair only for an event that may have been running. */
    public final void countReturns(boolean counted) {
        int returns = delivery.returns();
        int attempt = counted ? Math.max(delivery.attempt(), returns + 1) : Math.max(1, delivery.attempt() - returns);
        attemptsInPlace = attempt - delivery.attempt();
    }

    /** Lets it run however often it has come back. */
    public final void excuseCrashes() {
        answersForCrashes = false;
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
        return delivery.attempt() + attemptsInPlace;
    }

    @Override
    public final @Nullable String key() {
        String own = delivery.header(Wire.KEY);
        if (isPresent(own)) {
            return own;
        }
        String partition = attribute("ce-partitionkey");
        return isPresent(partition) ? partition : payloadKey;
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

    private @Nullable Instant firstPostponement() {
        return retriedInPlace ? postponedInPlaceSince : delivery.postponedSince();
    }

    private @Nullable String attribute(String name) {
        return attributes().header(name);
    }

    /** Sets the key that its payload gives it. */
    final void keyBy(@Nullable Object key) {
        payloadKey = key == null ? null : OrderingKeys.text(key);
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
