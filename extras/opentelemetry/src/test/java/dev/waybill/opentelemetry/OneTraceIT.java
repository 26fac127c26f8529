package dev.waybill.opentelemetry;

import static dev.waybill.opentelemetry.Recorder.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.Consumers;
import dev.waybill.EventPattern;
import dev.waybill.MessageClient;
import dev.waybill.MessageContext;
import dev.waybill.MessagePattern;
import dev.waybill.Undeliverable;
import dev.waybill.grpc.GrpcService;
import dev.waybill.tck.app.Application;
import dev.waybill.tck.broker.NatsServer;
import dev.waybill.tck.broker.PostgresServer;
import dev.waybill.tck.broker.RabbitServer;
import dev.waybill.tck.broker.RedisServer;
import io.grpc.BindableService;
import io.grpc.ServerServiceDefinition;
import io.grpc.stub.ServerCalls;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Any;
import jakarta.inject.Inject;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Follows one trace through an outbox, a retry, a request and a gRPC call, on each transport. */
class OneTraceIT {
    @AutoClose
    static final PostgresServer POSTGRES = PostgresServer.started();

    @AutoClose
    static final RabbitServer RABBIT = RabbitServer.started();

    @AutoClose
    static final NatsServer NATS = NatsServer.started();

    @AutoClose
    static final RedisServer REDIS = RedisServer.started();

    @MessageClient
    interface Calls {
        @EventPattern("placed")
        void placed(boolean failOnce);

        @EventPattern("quoted")
        void quoted();

        @EventPattern("parked")
        void parked();

        @MessagePattern("price")
        String price();
    }

    @ApplicationScoped
    static class Handlers {
        @EventPattern("placed")
        void placed(MessageContext<Boolean> message, Calls calls) {
            if (message.payload() && message.attempt() == 1) {
                throw new IllegalStateException();
            }
            calls.price();
        }

        @MessagePattern("price")
        String price(@Any Quotes quotes) {
            return quotes.quote("tea");
        }

        @EventPattern("quoted")
        void quoted() {}

        @EventPattern("parked")
        void parked() {}

        void lost(@Observes Undeliverable event) {}
    }

    @GrpcService
    static class Prices implements BindableService {
        @Inject
        Calls calls;

        @Override
        public ServerServiceDefinition bindService() {
            return ServerServiceDefinition.builder("Prices")
                    .addMethod(Quotes.METHOD, ServerCalls.asyncUnaryCall((request, answer) -> {
                        calls.quoted();
                        answer.onNext(request);
                        answer.onCompleted();
                    }))
                    .build();
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"memory", "rabbitmq", "nats-jetstream", "nats-core", "redis-streams", "redis-pubsub", "postgres"
            })
    void oneTraceAndTheBacklog(String type) {
        boolean durable = !type.equals("nats-core") && !type.equals("redis-pubsub");
        String requests = type.equals("postgres") ? "local" : "default";
        Recorder recorder = new Recorder();
        try (Application application = Quotes.serving(
                        recorder.application(Handlers.class, Prices.class, Calls.class, Quotes.class))
                .config("waybill.group", type)
                .config("waybill.transport.url", urlOf(type))
                .config("waybill.transport.type", type)
                .config("waybill.transports", "db,local")
                .config("waybill.transport.db.url", POSTGRES.url())
                .config("waybill.transport.local.url", "memory:")
                .config("waybill.client.placed.outbox", "db")
                .config("waybill.client.price.transport", requests)
                .config("waybill.queue.price.transport", requests)
                .config("waybill.queue.parked.autostart", false)
                .start()) {
            Calls calls = application.get(Calls.class);
            recorder.inSpan("http", () -> calls.placed(durable));

            List<String> expected =
                    new ArrayList<>(List.of("http", "http > send placed", "http > send placed > relay outbox.db"));
            String path = "http > send placed";
            if (durable) {
                expected.add(path + " > process placed ! java.lang.IllegalStateException");
            }
            for (String step : List.of(
                    "process placed",
                    "request price",
                    "process price",
                    "Prices/Quote",
                    "Prices/Quote",
                    "send quoted",
                    "process quoted")) {
                path += " > " + step;
                expected.add(path);
            }
            patiently().untilAsserted(() -> assertThat(recorder.paths()).containsExactlyInAnyOrderElementsOf(expected));

            if (durable) {
                IntStream.range(0, 3).forEach(i -> calls.parked());
                patiently()
                        .untilAsserted(() -> assertThat(recorder.value("waybill.backlog", "parked"))
                                .isEqualTo(3));
                application.get(Consumers.class).create("parked").drainOnce();
                patiently()
                        .untilAsserted(() -> assertThat(recorder.value("waybill.backlog", "parked"))
                                .isZero());
            } else {
                assertThat(recorder.value("waybill.backlog", "parked")).isNull();
            }
            assertThat(recorder.value("waybill.backlog", "outbox.db")).isZero();
        }
    }

    private static String urlOf(String type) {
        return switch (type) {
            case "rabbitmq" -> RABBIT.url();
            case "nats-jetstream", "nats-core" -> NATS.url();
            case "redis-streams", "redis-pubsub" -> REDIS.url();
            case "postgres" -> POSTGRES.url();
            default -> "memory:";
        };
    }
}
