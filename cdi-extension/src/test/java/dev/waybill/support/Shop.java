package dev.waybill.support;

import dev.waybill.DeadLettered;
import dev.waybill.EventPattern;
import dev.waybill.HandlerFailed;
import dev.waybill.Headers;
import dev.waybill.InvalidPayload;
import dev.waybill.MessageClient;
import dev.waybill.MessageContext;
import dev.waybill.MessagePattern;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import jakarta.validation.constraints.Positive;
import java.util.concurrent.CompletionStage;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A small application whose handlers follow a {@link Script}. */
public final class Shop {
    public static final String CREATED = "orders.created";
    public static final String GET = "order.get";

    @SuppressWarnings("MutablePublicArray") // It is passed as varargs.
    public static final Class<?>[] BEANS = {Handlers.class, Calls.class, Recorder.class};

    private Shop() {}

    public static Class<?>[] and(Class<?>... more) {
        return Stream.concat(Stream.of(BEANS), Stream.of(more)).toArray(Class<?>[]::new);
    }

    public record Order(@Positive long id) {}

    /** One run of a handler. */
    public record Run(long id, int attempt) {}

    @MessageClient
    public interface Calls {
        @EventPattern(CREATED)
        void created(Order order);

        @EventPattern(CREATED)
        CompletionStage<Void> createdAsync(Order order, Headers headers);

        @MessagePattern(GET)
        Order get(Order order);

        @MessagePattern(GET)
        CompletionStage<Order> getAsync(Order order);

        default void create(int count) {
            IntStream.rangeClosed(1, count).forEach(id -> created(new Order(id)));
        }
    }

    @ApplicationScoped
    public static class Handlers {
        @Inject
        Script script;

        @EventPattern(CREATED)
        void created(MessageContext<Order> message) throws Exception {
            script.note(new Run(message.payload().id(), message.attempt()));
            script.step.run(message);
        }

        @MessagePattern(GET)
        Order get(MessageContext<Order> message) throws Exception {
            created(message);
            return message.payload();
        }
    }

    @ApplicationScoped
    public static class Recorder {
        @Inject
        Script script;

        void failed(@Observes HandlerFailed event) {
            script.note(event);
        }

        void invalid(@Observes InvalidPayload event) {
            script.note(event);
        }

        void dead(@Observes DeadLettered event) {
            script.note(event);
        }
    }
}
