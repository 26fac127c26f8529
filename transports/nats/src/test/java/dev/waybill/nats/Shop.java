package dev.waybill.nats;

import dev.waybill.EventPattern;
import dev.waybill.MessageClient;
import dev.waybill.MessageContext;
import dev.waybill.MessagePattern;
import jakarta.enterprise.context.ApplicationScoped;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;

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

    @MessagePattern(value = QUOTE, content = "text")
    CompletionStage<String> quoteLater(String text);

    final class Seen {
        final List<String> calls = new CopyOnWriteArrayList<>();
        final List<MessageContext<String>> messages = new CopyOnWriteArrayList<>();
        final AtomicInteger payments = new AtomicInteger();
        final AtomicInteger quotes = new AtomicInteger();
        final Queue<String> paid = new ConcurrentLinkedQueue<>();
        volatile boolean failing;
        volatile CountDownLatch gate = new CountDownLatch(0);
        volatile Predicate<MessageContext<String>> failsFor = message -> false;
    }

    @ApplicationScoped
    class Handlers {
        @EventPattern(value = CREATED, content = "text")
        void created(MessageContext<String> message, Seen seen) throws InterruptedException {
            boolean fails = seen.failing || seen.failsFor.test(message);
            seen.messages.add(message);
            seen.calls.add(message.pattern() + " " + message.payload() + " #" + message.attempt());
            seen.gate.await();
            if (fails) {
                throw new IllegalStateException("on purpose");
            }
        }

        @EventPattern(value = PAID, content = "text")
        void paid(MessageContext<String> message, Seen seen) {
            if ((seen.failing && message.attempt() == 1) || seen.failsFor.test(message)) {
                throw new IllegalStateException("on purpose");
            }
            seen.paid.add(message.payload()
                    .substring(0, Math.min(16, message.payload().length()))
                    .strip());
            seen.payments.incrementAndGet();
        }

        @MessagePattern(value = QUOTE, content = "text")
        String quote(String text, Seen seen) throws InterruptedException {
            seen.quotes.incrementAndGet();
            seen.gate.await();
            return "quote for " + text;
        }
    }
}
