package dev.waybill.rabbitmq;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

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
import dev.waybill.tck.app.LogCapture;
import dev.waybill.tck.broker.Loopback;
import dev.waybill.tck.broker.TcpProxy;
import jakarta.enterprise.context.ApplicationScoped;
import java.io.IOException;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Level;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.util.Throwables;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Applications beside plain AMQP clients, and under the faults that only RabbitMQ has. */
class ApplicationIT {
    private static final String SECRET = "s3cret";
    private static final String ODD_PASSWORD = SECRET + "@:/?# %+," + SECRET;
    private static final String ESCAPED_PASSWORD =
            URLEncoder.encode(ODD_PASSWORD, UTF_8).replace("+", "%20");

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
    void aReplyAimedAtAQueueThatAnotherServiceAdoptedIsNotRun() {
        String legacy = rig.group + "-legacy";
        rig.start(application(Desk.class).config("waybill.group", "desk"));
        DeadLetters letters = rig.start(
                        application(Orders.class).config("waybill.queue.orders.created.address", legacy))
                .get(DeadLetters.class);

        ask(legacy, "{\"id\":1}");

        Rig.eventually().until(() -> letters.count("orders.created") == 1);
        assertThat(letters.list("orders.created", 1).letters().get(0).reason()).isEqualTo(Reasons.UNHANDLED);
        assertThat(seen.calls).isEmpty();
    }

    @Test
    void tooManyOrTooLargeHeadersMakeDeadLettersAndWireTextStaysOnOneLine() {
        DeadLetters letters = rig.start(application(Orders.class)).get(DeadLetters.class);
        // Each of these takes six bytes, and a frame is the most that the broker lets through.
        int most = (rig.bare.frameMax() - 100) / 6;
        List<Map<String, Object>> refused = List.of(
                flags(257),
                flags(most),
                Map.of("large", "x".repeat(64 * 1024)),
                Map.of("large", List.of(new byte[rig.bare.frameMax() - 100])),
                Map.of(Wire.PATTERN, "a\nSEVERE: forged {0}"));

        try (LogCapture log = new LogCapture()) {
            Stream.concat(refused.stream(), Stream.of(flags(256)))
                    .map(headers -> new BasicProperties.Builder()
                            .messageId("b\nSEVERE: forged")
                            .headers(headers)
                            .build())
                    .forEach(properties ->
                            rig.bare.publish(rig.exchange, "orders.created", properties, "{\"id\":7}".getBytes(UTF_8)));

            seen.awaitExactly("orders.created 7 #1");
            Rig.eventually().until(() -> log.atLeast(Level.WARNING).size() >= refused.size());
            assertThat(log.atLeast(Level.ALL))
                    .anyMatch(entry -> entry.contains("forged"))
                    .noneMatch(entry -> entry.contains("\nSEVERE: forged"));
        }
        Rig.eventually().until(() -> letters.count("orders.created") == refused.size());
        assertThat(letters.list("orders.created", 10).letters())
                .extracting(DeadLetter::reason)
                .containsExactly(
                        Reasons.TOO_LARGE, Reasons.TOO_LARGE, Reasons.TOO_LARGE, Reasons.TOO_LARGE, Reasons.UNHANDLED);
        assertThat(seen.calls).hasSize(1);
    }

    @Test
    void aSilentLinkDropsReadinessAndIsReplacedWithNoPasswordShown() {
        rig.server.ctl("eval", """
                rabbit_auth_backend_internal:add_user(<<"%1$s">>, <<"%2$s">>, <<"test">>),
                rabbit_auth_backend_internal:set_permissions(
                    <<"%1$s">>, <<"/">>, <<".*">>, <<".*">>, <<".*">>, <<"test">>).
                """.formatted(rig.group, ODD_PASSWORD));
        try (TcpProxy proxy = TcpProxy.to(rig.server.port());
                LogCapture log = new LogCapture()) {
            Application application = rig.start(application(Orders.class)
                    .config("waybill.transport.url", url(rig.group + ":" + ESCAPED_PASSWORD + "@", proxy.port()))
                    .config("waybill.transport.connect-timeout", "4s")
                    .config("waybill.transport.heartbeat-seconds", 2));

            proxy.silence();
            rig.bare.publish(rig.exchange, "orders.created", "{\"id\":7}");

            HealthCheckResponse down = Rig.eventually()
                    .until(application::readiness, health -> health.getStatus() == HealthCheckResponse.Status.DOWN);
            proxy.resume();
            seen.awaitExactly("orders.created 7 #1");
            Rig.eventually().until(application::isReady);
            assertThat(down.getData().orElseThrow().toString()).doesNotContain(SECRET);
            assertThat(log.atLeast(Level.ALL))
                    .anyMatch(entry -> entry.contains("Heartbeat"))
                    .noneMatch(entry -> entry.contains(SECRET));
            application.close();
        }
    }

    @Test
    void noFailedDeploymentShowsThePassword() {
        int closed = Loopback.freePort();
        String login = "guest:" + ESCAPED_PASSWORD + "@";
        Map<String, String> failures = Map.of(
                url(login, rig.server.port()), "refused the credentials",
                url("", rig.server.port()), "refused the credentials",
                url(login, closed), "Cannot connect",
                url("guest:" + ODD_PASSWORD + "@", closed), "waybill.transport.url");

        try (LogCapture log = new LogCapture()) {
            failures.forEach((url, words) -> {
                Application.Builder application = application(Orders.class)
                        .config("waybill.transport.url", url)
                        .config("waybill.transport.connect-timeout", url.endsWith(":" + closed) ? "300ms" : "30s");
                if (!url.contains("@")) {
                    application.config("waybill.transport.password", ODD_PASSWORD);
                }

                assertThat(Throwables.getStackTrace(catchThrowable(() -> rig.start(application))))
                        .contains(words)
                        .doesNotContain(SECRET);
            });
            assertThat(log.atLeast(Level.ALL)).noneMatch(entry -> entry.contains(SECRET));
        }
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

    private static String url(String login, int port) {
        return "amqp://" + login + Loopback.HOST + ":" + port;
    }

    private static Map<String, Object> flags(int count) {
        return IntStream.range(0, count).boxed().collect(Collectors.toMap(i -> Integer.toString(i, 36), i -> true));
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
