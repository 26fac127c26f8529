package dev.waybill.rabbitmq;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.GetResponse;
import dev.waybill.tck.broker.Loopback;
import java.io.IOException;
import java.util.Objects;
import java.util.concurrent.TimeoutException;

/** The plain AMQP client, as another team would use it. */
final class Bare implements AutoCloseable {
    private final Connection connection;
    private final Channel channel;

    Bare(int port) {
        ConnectionFactory factory = new ConnectionFactory();
        factory.setHost(Loopback.HOST);
        factory.setPort(port);
        factory.setAutomaticRecoveryEnabled(false);
        try {
            connection = factory.newConnection();
            channel = connection.createChannel();
            channel.confirmSelect();
        } catch (IOException | TimeoutException e) {
            throw new IllegalStateException(e);
        }
    }

    Channel channel() {
        return channel;
    }

    int frameMax() {
        return connection.getFrameMax();
    }

    void publish(String exchange, String routingKey, String text) {
        publish(exchange, routingKey, null, text.getBytes(UTF_8));
    }

    void publish(String exchange, String routingKey, BasicProperties properties, byte[] body) {
        try {
            channel.basicPublish(exchange, routingKey, properties, body);
            channel.waitForConfirmsOrDie(Rig.PATIENCE.toMillis());
        } catch (IOException | InterruptedException | TimeoutException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Puts the numbers from 0 straight on a queue. */
    void fill(String queue, int count) throws Exception {
        for (int i = 0; i < count; i++) {
            channel.basicPublish("", queue, null, Integer.toString(i).getBytes(UTF_8));
        }
        channel.waitForConfirmsOrDie(Rig.PATIENCE.toMillis());
    }

    void awaitReady(String queue, long count) {
        Rig.eventually()
                .untilAsserted(
                        () -> assertThat(channel.messageCount(queue)).as(queue).isEqualTo(count));
    }

    boolean exists(String queue) throws IOException {
        Channel spare = connection.createChannel();
        try {
            spare.queueDeclarePassive(queue);
            spare.abort();
            return true;
        } catch (IOException missing) {
            return false;
        }
    }

    GetResponse take(String queue) {
        return Rig.eventually().until(() -> channel.basicGet(queue, true), Objects::nonNull);
    }

    @Override
    public void close() {
        connection.abort();
    }
}
