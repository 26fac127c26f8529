package dev.waybill.internal.dispatch;

import static java.util.Objects.requireNonNull;

import dev.waybill.Headers;
import dev.waybill.InboundMessage;
import dev.waybill.Local;
import dev.waybill.MessageContext;
import dev.waybill.Settlement;
import dev.waybill.internal.report.Text;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.Wire;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A delivery with what dispatch learns of it. One thread has it at a time. */
public class Received implements InboundMessage, MessageContext<Object> {
    private final Delivery delivery;
    private final long receivedAt;

    String pattern = "";
    int version;
    boolean routed;

    @Nullable
    String contentType;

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

    public Received(Delivery delivery, long receivedAt) {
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
        return route == null ? "no handler" : route.method().operation().name();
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
        return delivery.header(Wire.ID);
    }

    @Override
    public final int attempt() {
        return delivery.attempt();
    }

    @Override
    public final @Nullable String header(String name) {
        return delivery.header(name);
    }

    @Override
    public final Headers headers() {
        return delivery.headers();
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
}
