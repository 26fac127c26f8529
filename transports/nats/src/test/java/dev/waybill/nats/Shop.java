package dev.waybill.nats;

import dev.waybill.EventPattern;
import dev.waybill.MessageClient;
import dev.waybill.MessageContext;
import dev.waybill.MessagePattern;
import jakarta.enterprise.context.ApplicationScoped;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;

/** A small application, whose payloads are text. */
@MessageClient
interface Shop {
    String CREATED = "orders.created";
    String PAID = "orders.paid";
    String QUOTE = "prices.quote";

    @EventPattern(value = CREATED, content = "text")
    void created(String text);

    @EventPattern(value = PAID, content = "text")
    CompletionStage<Void> paid(String text);

    @MessagePattern(value = QUOTE, content = "text")
    String quote(String text);

    final class Seen {
        final List<String> calls = new CopyOnWriteArrayList<>();
        final List<MessageContext<String>> messages = new CopyOnWriteArrayList<>();
        final AtomicInteger payments = new AtomicInteger();
        final AtomicInteger quotes = new AtomicInteger();
        volatile boolean failing;
    }

    @ApplicationScoped
    class Handlers {
        @EventPattern(value = CREATED, content = "text")
        void created(MessageContext<String> message, Seen seen) {
            boolean fails = seen.failing;
            seen.messages.add(message);
            seen.calls.add(message.pattern() + " " + message.payload() + " #" + message.attempt());
            if (fails) {
                throw new IllegalStateException("on purpose");
            }
        }

        @EventPattern(value = PAID, content = "text")
        void paid(MessageContext<String> message, Seen seen) {
            if (seen.failing && message.attempt() == 1) {
                throw new IllegalStateException("on purpose");
            }
            seen.payments.incrementAndGet();
        }

        @MessagePattern(value = QUOTE, content = "text")
        String quote(String text, Seen seen) {
            seen.quotes.incrementAndGet();
            return "quote for " + text;
        }
    }
}
