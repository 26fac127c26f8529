package dev.waybill.redis;

import dev.waybill.EventPattern;
import dev.waybill.Headers;
import dev.waybill.MessageClient;
import dev.waybill.MessageContext;
import dev.waybill.MessagePattern;
import dev.waybill.PermanentFailure;
import dev.waybill.Undeliverable;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;

/** What the tests' applications send and serve. */
@MessageClient
interface Orders {
    String CREATED = "orders.created";
    String SHIPPED = "orders.shipped";
    String GET = "orders.get";

    @EventPattern(value = CREATED, content = "text")
    void created(String order);

    @EventPattern(value = SHIPPED, content = "text")
    CompletionStage<Void> shipped(String order);

    @MessagePattern(value = GET, content = "text")
    String get(String order);

    final class Seen {
        final List<String> events = new CopyOnWriteArrayList<>();
        final List<Headers> headers = new CopyOnWriteArrayList<>();
        final List<String> requests = new CopyOnWriteArrayList<>();
        final AtomicLong shipped = new AtomicLong();
        volatile boolean mended;
    }

    @ApplicationScoped
    class Handler {
        @EventPattern(value = CREATED, content = "text")
        void created(MessageContext<String> message, Seen seen) {
            if (message.payload().equals("flaky") && message.attempt() == 1) {
                throw new IllegalStateException("on purpose");
            }
            if (message.payload().equals("broken") && !seen.mended) {
                throw new PermanentFailure("on purpose");
            }
            seen.headers.add(message.headers());
            seen.events.add(message.payload());
        }

        @EventPattern(value = SHIPPED, content = "text")
        void shipped(String order, Seen seen) {
            seen.shipped.incrementAndGet();
        }

        @MessagePattern(value = GET, content = "text")
        String get(String order, Seen seen) {
            seen.requests.add(order);
            return "found " + order;
        }

        void undeliverable(@Observes Undeliverable event, Seen seen) {
            seen.events.add("undeliverable");
        }
    }
}
