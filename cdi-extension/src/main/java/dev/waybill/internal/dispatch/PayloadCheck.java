package dev.waybill.internal.dispatch;

import static java.util.Objects.requireNonNull;

import dev.waybill.Headers;
import dev.waybill.InvalidMessageException;
import dev.waybill.internal.codec.Codec;
import dev.waybill.internal.content.Body;
import dev.waybill.internal.contract.HeaderParameter;
import dev.waybill.internal.plan.QueuePlan;
import dev.waybill.spi.Delivery;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Routes, decodes and validates a message as its queue would, and runs no middleware, guard or handler. */
public final class PayloadCheck {
    private final Router router;
    private final Supplier<DeliveryScope> scopes;

    public PayloadCheck(QueuePlan plan, List<Route> routes, Supplier<DeliveryScope> scopes) {
        this.router = new Router(plan, routes);
        this.scopes = scopes;
    }

    /** Throws {@link InvalidMessageException} with what would make it a dead letter. */
    public void check(Headers headers, byte[] bytes) {
        ReceivedMessage message = new ReceivedMessage(new Unsent(headers, bytes), 0);
        router.route(message);
        Route route = message.route;
        if (route == null) {
            throw new InvalidMessageException(
                    message.rejection == null ? "No handler would take it" : message.rejection.detail());
        }
        // A validator may be a bean that needs the request context.
        DeliveryScope scope = scopes.get();
        try (scope) {
            Codec codec = route.payload();
            if (codec != null) {
                Body body = requireNonNull(message.body);
                codec.decode(body.bytes(), body.mediaType());
            }
            for (HeaderParameter header : route.method().operation().headers()) {
                header.read(message);
            }
        }
    }

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Unsent(Headers headers, byte[] body) implements Delivery {
        @Override
        public @Nullable String header(String name) {
            return headers.header(name);
        }

        @Override
        public int attempt() {
            return 1;
        }

        @Override
        public int returns() {
            return 0;
        }
    }
}
