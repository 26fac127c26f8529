package dev.waybill.examples.orders;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import dev.waybill.tck.broker.NatsServer;
import dev.waybill.tck.broker.RabbitServer;
import dev.waybill.tck.broker.RedisServer;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.Test;

class HelidonIT {
    private static final String TEAPOT = "{\"sku\":\"teapot\",\"quantity\":1}";

    private static ConditionFactory patiently() {
        return await().atMost(Duration.ofMinutes(1));
    }

    /** Places an order, waits until its event is handled, and asks for it with a request. */
    private static void assertWorks(Helidon server) throws Exception {
        String order = server.call("POST", "/orders", TEAPOT)
                .headers()
                .firstValue("Location")
                .orElseThrow();
        String lookup = "/lookups" + order.substring(order.lastIndexOf('/'));
        patiently().untilAsserted(() -> assertThat(server.get(lookup).body()).contains("RESERVED"));
    }

    @Test
    void environmentVariablesAloneConfigureSeveralTransports() throws Exception {
        try (NatsServer nats = NatsServer.started();
                RedisServer redis = RedisServer.started();
                Helidon server = new Helidon(
                        nats.url(),
                        Map.of(
                                "WAYBILL_TRANSPORTS", "fast-lane",
                                "WAYBILL_TRANSPORT_FAST_LANE_URL", redis.url(),
                                "WAYBILL_TRANSPORT_FAST_LANE_TYPE", "redis-pubsub",
                                "WAYBILL_QUEUE_ORDER_GET_TRANSPORT", "fast-lane",
                                "WAYBILL_CLIENT_ORDER_GET_TRANSPORT", "fast-lane",
                                "WAYBILL_QUEUE_PREFECH", "1"))) {
            server.start();

            assertWorks(server);
            assertThat(server.output())
                    .containsPattern("order.get v1 json .* fast-lane \\(redis-pubsub\\) +active")
                    .containsPattern("orders.reserved v1 json .* default \\(nats-jetstream\\) +active, no autostart")
                    .contains("the nearest valid key is waybill.queue.prefetch");
        }
    }

    @Test
    void readinessFollowsABrokerOutageAndLivenessDoesNot() throws Exception {
        try (RabbitServer broker = RabbitServer.started();
                Helidon server = new Helidon(broker.url(), Map.of())) {
            server.start();
            patiently().until(() -> server.get("/health/ready").statusCode() == 200);

            broker.kill();

            patiently().until(() -> server.get("/health/ready").statusCode() == 503);
            assertThat(server.get("/health/ready").body()).contains("\"transport default\":\"down: ");
            assertThat(server.get("/health/live").statusCode()).isBetween(200, 204);
            broker.restartEmpty();
            patiently().until(() -> server.get("/health/ready").statusCode() == 200);
            assertWorks(server);
        }
    }

    @Test
    void sigtermUnderLoadNeitherLosesNorRepeatsAnEvent() throws Exception {
        int orders = 20_000;
        ConnectionFactory plain = new ConnectionFactory();
        try (RabbitServer broker = RabbitServer.started();
                Helidon server = new Helidon(broker.url(), Map.of("WAYBILL_QUEUE_ORDERS_CREATED_CONCURRENCY", "8"))) {
            server.start();
            server.call("PUT", "/stock/teapot", "{\"quantity\":" + orders + "}");
            plain.setUri(broker.url());
            try (Connection connection = plain.newConnection()) {
                Channel channel = connection.createChannel();
                channel.confirmSelect();
                for (int i = 0; i < orders; i++) {
                    String json = "{\"orderId\":\"" + UUID.randomUUID() + "\",\"sku\":\"teapot\"}";
                    channel.basicPublish("waybill", "orders.created", null, json.getBytes(UTF_8));
                }
                channel.waitForConfirmsOrDie();
                patiently().until(() -> channel.messageCount("orders.orders.reserved") > 50);

                server.terminate();

                // Each handler that began has published its event and been acknowledged, and the rest still wait.
                patiently()
                        .untilAsserted(() -> assertThat(channel.messageCount("orders.orders.created")
                                        + channel.messageCount("orders.orders.reserved"))
                                .isEqualTo(orders));
                assertThat(channel.messageCount("orders.orders.created")).isPositive();
                assertThat(server.output()).doesNotContain("The handler of", "outlasted");
            }
        }
    }

    @Test
    void withABrokerThatIsNotRequiredItStartsUnreadyAndConnectsLater() throws Exception {
        try (RabbitServer broker = RabbitServer.started();
                Helidon server = new Helidon(broker.url(), Map.of("WAYBILL_TRANSPORT_REQUIRED", "false"))) {
            broker.kill();

            server.start();

            assertThat(server.get("/health/ready").statusCode()).isEqualTo(503);
            broker.start();
            patiently().until(() -> server.get("/health/ready").statusCode() == 200);
            assertWorks(server);
        }
    }
}
