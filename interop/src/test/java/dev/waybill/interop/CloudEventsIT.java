package dev.waybill.interop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.GetResponse;
import dev.waybill.EventPattern;
import dev.waybill.Header;
import dev.waybill.MessageClient;
import dev.waybill.MessageContext;
import dev.waybill.tck.app.Application;
import dev.waybill.tck.broker.Loopback;
import dev.waybill.tck.broker.NatsServer;
import dev.waybill.tck.broker.NodeProject;
import dev.waybill.tck.broker.RabbitServer;
import io.cloudevents.CloudEvent;
import io.cloudevents.SpecVersion;
import io.cloudevents.core.builder.CloudEventBuilder;
import io.cloudevents.core.data.BytesCloudEventData;
import io.cloudevents.core.message.impl.BaseGenericBinaryMessageReaderImpl;
import io.cloudevents.core.message.impl.GenericStructuredMessageReader;
import io.cloudevents.core.message.impl.MessageUtils;
import io.cloudevents.jackson.JsonFormat;
import jakarta.enterprise.context.ApplicationScoped;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Both modes in both directions: with the Java SDK over RabbitMQ, and with the JavaScript SDK over NATS. */
class CloudEventsIT {
    private static final String AMQP_PREFIX = "cloudEvents_";
    private static final String DATA = "{\"id\":\"A-7\",\"item\":\"thé\"}";

    @AutoClose
    static final RabbitServer RABBIT = RabbitServer.started();

    @AutoClose
    static final NatsServer NATS = NatsServer.started();

    private static NodeProject node;

    record Order(String id, String item) {}

    @MessageClient
    interface Shipments {
        @EventPattern("orders.shipped")
        void shipped(Order order, @Header("ce-subject") String subject);
    }

    @ApplicationScoped
    static class Warehouse {
        @EventPattern("orders.created")
        void created(MessageContext<Order> message, @Header("ce-tenant") String tenant, Shipments shipments) {
            shipments.shipped(message.payload(), tenant + message.id().replace(' ', ':'));
        }
    }

    @BeforeAll
    static void installTheJavaScriptSdk(@TempDir Path directory) throws IOException {
        node = NodeProject.install(directory);
    }

    private static Application.Builder warehouse(String url, String mode) {
        return Application.of(Warehouse.class, Shipments.class)
                .config("waybill.transport.url", url)
                .config("waybill.group", "warehouse")
                .config("waybill.consume", "*")
                .config("waybill.queue.prefetch", 10)
                .config("waybill.client.orders.shipped.cloudevents", mode);
    }

    @ParameterizedTest
    @ValueSource(strings = {"binary", "structured"})
    void withTheJavaSdk(String mode) throws Exception {
        CloudEvent sent = CloudEventBuilder.v1()
                .withId("java-1")
                .withSource(URI.create("/java"))
                .withType("created")
                .withTime(OffsetDateTime.parse("2026-03-01T12:00:00+01:00"))
                .withExtension("tenant", "acme")
                .withData("application/json", DATA.getBytes(UTF_8))
                .build();
        ConnectionFactory factory = new ConnectionFactory();
        factory.setHost(Loopback.HOST);
        factory.setPort(RABBIT.port());
        try (Application warehouse = warehouse(RABBIT.url(), mode).start();
                Connection connection = factory.newConnection()) {
            Channel channel = connection.createChannel();
            String shipments = channel.queueDeclare().getQueue();
            channel.queueBind(shipments, "waybill", "orders.shipped");

            publish(channel, sent, mode);
            CloudEvent received = read(await().atMost(Duration.ofMinutes(1))
                    .until(() -> channel.basicGet(shipments, true), Objects::nonNull));

            assertThat(received.getSource()).hasToString("/warehouse");
            assertThat(received.getType()).isEqualTo("orders.shipped");
            assertThat(received.getSubject()).isEqualTo("acme/java:java-1");
            assertThat(received.getTime()).isNotNull();
            assertThat(received.getDataContentType()).isEqualTo("application/json");
            assertThat(received.getData().toBytes()).asString(UTF_8).isEqualTo(DATA);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"binary", "structured"})
    void withTheJavaScriptSdk(String mode) {
        // No stream takes the shipments, since only the script listens.
        try (Application warehouse = warehouse(NATS.url(), mode)
                .config("waybill.transports", "core")
                .config("waybill.transport.core.url", NATS.url())
                .config("waybill.transport.core.type", "nats-core")
                .config("waybill.client.orders.shipped.transport", "core")
                .start()) {
            assertThat(node.run("peer.js", NATS.url(), mode))
                    .contains("true 1.0 /warehouse orders.shipped acme/node:js-1 " + DATA);
        }
    }

    private static void publish(Channel channel, CloudEvent event, String mode) throws IOException {
        BasicProperties.Builder properties = new BasicProperties.Builder().contentType(JsonFormat.CONTENT_TYPE);
        byte[] body = new JsonFormat().serialize(event);
        if (mode.equals("binary")) {
            Map<String, Object> headers = new HashMap<>();
            event.getAttributeNames().stream()
                    .filter(name -> !name.equals("datacontenttype"))
                    .forEach(name -> headers.put(
                            AMQP_PREFIX + name, event.getAttribute(name).toString()));
            event.getExtensionNames().forEach(name -> headers.put(AMQP_PREFIX + name, event.getExtension(name)));
            properties.contentType(event.getDataContentType()).headers(headers);
            body = event.getData().toBytes();
        }
        channel.basicPublish("waybill", "orders.created", properties.build(), body);
    }

    /** The SDK's own AMQP module speaks only version 1.0 of the protocol, so this gives its reader the same binding. */
    private static CloudEvent read(GetResponse message) {
        Map<String, Object> headers = new HashMap<>(message.getProps().getHeaders());
        headers.put("content-type", message.getProps().getContentType());
        return MessageUtils.parseStructuredOrBinaryMessage(
                        message.getProps()::getContentType,
                        format -> new GenericStructuredMessageReader(format, message.getBody()),
                        () -> headers.get(AMQP_PREFIX + "specversion").toString(),
                        version -> new BinaryReader(version, headers, message.getBody()))
                .toEvent();
    }

    private static final class BinaryReader extends BaseGenericBinaryMessageReaderImpl<String, Object> {
        private final Map<String, Object> headers;

        BinaryReader(SpecVersion version, Map<String, Object> headers, byte[] body) {
            super(version, BytesCloudEventData.wrap(body));
            this.headers = headers;
        }

        @Override
        protected boolean isContentTypeHeader(String key) {
            return key.equals("content-type");
        }

        @Override
        protected boolean isCloudEventsHeader(String key) {
            return key.startsWith(AMQP_PREFIX);
        }

        @Override
        protected String toCloudEventsKey(String key) {
            return key.substring(AMQP_PREFIX.length());
        }

        @Override
        protected void forEachHeader(BiConsumer<String, Object> reader) {
            headers.forEach(reader);
        }

        @Override
        protected String toCloudEventsValue(Object value) {
            return value.toString();
        }
    }
}
