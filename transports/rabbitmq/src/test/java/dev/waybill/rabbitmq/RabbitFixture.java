package dev.waybill.rabbitmq;

import com.rabbitmq.client.AMQP.BasicProperties;
import dev.waybill.spi.Capabilities;
import dev.waybill.spi.Feature;
import dev.waybill.spi.Wire;
import dev.waybill.tck.ServerFixture;
import dev.waybill.tck.broker.RabbitServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/** A private RabbitMQ for the contract suite. */
final class RabbitFixture extends ServerFixture<RabbitServer> {
    private static final int MAX_BODY = 2 << 20;

    RabbitFixture() {
        super(RabbitServer.started("max_message_size = " + MAX_BODY));
    }

    @Override
    public Capabilities capabilities() {
        return new RabbitTransportFactory().capabilities();
    }

    @Override
    public Set<Feature> features() {
        return new RabbitTransportFactory().features();
    }

    @Override
    public Map<String, String> config() {
        return Map.of("waybill.transport.url", server.url());
    }

    @Override
    public int maxBodySize() {
        return MAX_BODY;
    }

    @Override
    public void publish(String pattern, Map<String, String> headers, byte[] body) {
        Map<String, Object> table = new HashMap<>(headers);
        BasicProperties properties = new BasicProperties.Builder()
                .messageId((String) table.remove(Wire.ID))
                .contentType((String) table.remove(Wire.CONTENT_TYPE))
                .contentEncoding((String) table.remove(Wire.CONTENT_ENCODING))
                .headers(table.isEmpty() ? null : table)
                .build();
        try (Bare bare = new Bare(server.port())) {
            bare.publish("waybill", pattern, properties, body);
        }
    }

    @Override
    public void deleteQueue(String group, String pattern) {
        try (Bare bare = new Bare(server.port())) {
            bare.channel().queueDelete(group + "." + pattern);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
