package dev.waybill.rabbitmq;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.Channel;
import dev.waybill.DeadLetter;
import dev.waybill.DeadLetters;
import dev.waybill.EventPattern;
import dev.waybill.MessageClient;
import dev.waybill.MessageContext;
import dev.waybill.MessagePattern;
import dev.waybill.MessageTimeoutException;
import dev.waybill.Reasons;
import dev.waybill.spi.Wire;
import dev.waybill.tck.app.Application;
import jakarta.enterprise.context.ApplicationScoped;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Applications beside plain AMQP clients, and under the faults that only RabbitMQ has. */
class ApplicationIT {
    @RegisterExtension
    final Rig rig = new Rig();

    private final Seen seen = new Seen();

    @Test
    void aBareMessageWithNoHeadersReachesItsHandler() {
        rig.start(application(Orders.class));

        rig.bare.publish(rig.exchange, "orders.created", "{\"id\":7}");

        seen.awaitExactly("orders.created 7 #1");
    }

    @Test
    void aBareClientCallsARequestByDirectReplyToOrByItsOwnQueue() throws Exception {
        rig.start(application(Desk.class));
        Channel channel = rig.bare.channel();
        CompletableFuture<String> direct = new CompletableFuture<>();
        channel.basicConsume(
                "amq.rabbitmq.reply-to",
                true,
                (tag, reply) -> direct.complete(
                        reply.getProperties().getCorrelationId() + " " + new String(reply.getBody(), UTF_8)),
                tag -> {});
        String own = channel.queueDeclare().getQueue();

        ask("amq.rabbitmq.reply-to", "{\"id\":1}");
        ask(own, "not JSON");

        assertThat(direct).succeedsWithin(Rig.PATIENCE).isEqualTo("c1 {\"id\":2}");
        BasicProperties refusal = rig.bare.take(own).getProps();
        assertThat(refusal.getCorrelationId()).isEqualTo("c1");
        assertThat(refusal.getHeaders().get(Wire.ERROR_CODE)).hasToString(Reasons.INVALID_PAYLOAD);
    }

    @Test
    void aReplyAimedAtAnotherServicesEventQueueIsNotRun() {
        rig.start(application(Desk.class).config("waybill.group", "desk"));
        DeadLetters letters = rig.start(application(Orders.class)).get(DeadLetters.class);

        ask(rig.group + ".orders.created", "{\"id\":1}");

        Rig.eventually().until(() -> letters.count("orders.created") == 1);
        assertThat(letters.list("orders.created", 1).letters().get(0).reason()).isEqualTo(Reasons.UNHANDLED);
        assertThat(seen.calls).isEmpty();
    }

    @Test
    void anAdoptedQueuesRoutingKeySurvivesRetriesAndReplays() throws IOException {
        String legacy = rig.group + "-legacy";
        rig.bare.channel().queueDeclare(legacy, true, false, false, Map.of("x-max-priority", 3));
        rig.bare.channel().queueBind(legacy, "amq.topic", rig.group + ".#");
        rig.bare.channel().queueBind(legacy, "amq.topic", "orders.*");
        seen.failing = true;
        DeadLetters letters = rig.start(application(Orders.class)
                        .config("waybill.queue.orders.created.address", legacy)
                        .config("waybill.queue.orders.paid.address", legacy)
                        .config("waybill.queue.declare", false))
                .get(DeadLetters.class);

        rig.bare.publish("amq.topic", "orders.paid", "{\"id\":7}");
        Rig.eventually().until(() -> letters.count("orders.paid") == 1);
        seen.failing = false;
        assertThat(letters.replayAll("orders.paid")).isOne();
        seen.awaitExactly("orders.paid 7 #1", "orders.paid 7 #2", "orders.paid 7 #1");

        rig.bare.publish("amq.topic", rig.group + ".unknown", "{\"id\":8}");
        Rig.eventually().until(() -> letters.count("orders.paid") == 1);
        DeadLetter unknown = letters.list("orders.paid", 1).letters().get(0);
        assertThat(unknown.reason()).isEqualTo(Reasons.UNHANDLED);
        assertThat(unknown.headers().header(Wire.PATTERN)).isEqualTo(rig.group + ".unknown");
    }

    @Test
    void aMessageSentStraightToAnAdoptedQueueTakesItsPattern() {
        String legacy = rig.group + "-legacy";
        rig.start(application(Orders.class).config("waybill.queue.orders.paid.address", legacy));

        rig.bare.publish("", legacy, "{\"id\":7}");

        seen.awaitExactly("orders.paid 7 #1");
    }

    @Test
    void aQueueThatMayNotBeDeclaredMustExist() {
        Application.Builder application = application(Orders.class)
                .config("waybill.queue.declare", false)
                .config("waybill.transport.connect-timeout", "3s");

        assertThatThrownBy(() -> rig.start(application)).hasStackTraceContaining("must exist beforehand");
    }

    @Test
    void underAnAlarmPublishesFailByTheirDeadlineAndShutdownEndsOnTime() {
        Application application = rig.start(application(Orders.class, Publisher.class)
                .config("waybill.client.publish-timeout", "500ms")
                .config("waybill.grace", "1s"));
        Publisher publisher = application.get(Publisher.class);
        rig.server.ctl("set_vm_memory_high_watermark", "0");
        try {
            // The broker blocks a connection once it has seen it publish.
            Rig.eventually()
                    .untilAsserted(() -> assertThatThrownBy(() -> publisher.created(new Order(1)))
                            .isInstanceOf(MessageTimeoutException.class));

            long start = System.nanoTime();
            assertThatThrownBy(() -> publisher.created(new Order(2))).isInstanceOf(MessageTimeoutException.class);
            application.close();
            assertThat(Duration.ofNanos(System.nanoTime() - start)).isLessThan(Duration.ofSeconds(4));
        } finally {
            rig.server.ctl("set_vm_memory_high_watermark", "0.4");
        }
    }

    private Application.Builder application(Class<?>... beans) {
        return rig.application(beans).instance(Seen.class, seen);
    }

    private void ask(String replyTo, String body) {
        BasicProperties properties = new BasicProperties.Builder()
                .replyTo(replyTo)
                .correlationId("c1")
                .build();
        rig.bare.publish(rig.exchange, "order.next", properties, body.getBytes(UTF_8));
    }

    record Order(long id) {}

    static final class Seen {
        final List<String> calls = new CopyOnWriteArrayList<>();
        volatile boolean failing;

        void record(MessageContext<Order> message) {
            calls.add(message.pattern() + " " + message.payload().id() + " #" + message.attempt());
            if (failing) {
                throw new IllegalStateException("Not yet");
            }
        }

        void awaitExactly(String... expected) {
            Rig.eventually().untilAsserted(() -> assertThat(calls).containsExactly(expected));
        }
    }

    @ApplicationScoped
    static class Orders {
        @EventPattern("orders.created")
        void created(MessageContext<Order> message, Seen seen) {
            seen.record(message);
        }

        @EventPattern("orders.paid")
        void paid(MessageContext<Order> message, Seen seen) {
            seen.record(message);
        }
    }

    @ApplicationScoped
    static class Desk {
        @MessagePattern("order.next")
        Order next(Order order) {
            return new Order(order.id() + 1);
        }
    }

    @MessageClient
    interface Publisher {
        @EventPattern("orders.created")
        void created(Order order);
    }
}
