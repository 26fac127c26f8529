package dev.waybill.rabbitmq;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Envelope;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class AckLedgerTest {
    private final List<String> frames = new ArrayList<>();
    private final AtomicInteger held = new AtomicInteger();
    private final Channel channel = (Channel) Proxy.newProxyInstance(
            getClass().getClassLoader(), new Class<?>[] {Channel.class}, (proxy, method, arguments) -> {
                frames.add(method.getName() + " " + arguments[0] + ((boolean) arguments[1] ? " and below" : ""));
                return null;
            });
    private final AckLedger ledger = new AckLedger(channel, AmqpSocket.Writes::run);
    private final List<RabbitDelivery> deliveries =
            IntStream.rangeClosed(1, 500).mapToObj(this::delivery).toList();

    @BeforeEach
    void enter() {
        ledger.track(deliveries);
    }

    @Test
    void aRunOfSettledTagsTakesOneFrame() throws IOException {
        List<RabbitDelivery> backwards = new ArrayList<>(deliveries);
        Collections.reverse(backwards);

        ledger.ack(backwards);

        assertThat(frames).containsExactly("basicAck 500 and below");
        assertThat(held).hasValue(0);
    }

    @Test
    void aSlowHeadIsNotCoveredAndDelaysNobody() throws IOException {
        ledger.ack(tags(2, 4));
        assertThat(frames).containsExactly("basicAck 2", "basicAck 4");

        frames.clear();
        ledger.ack(tags(1, 3, 5, 7));
        assertThat(frames).containsExactly("basicAck 5 and below", "basicAck 7");
    }

    @Test
    void aReleasedTagIsNeverAcknowledged() throws IOException {
        ledger.reject(tags(2), true);
        ledger.ack(tags(1, 2, 3, 3));
        ledger.ack(tags(1));

        assertThat(frames).containsExactly("basicNack 2", "basicAck 3 and below");
        assertThat(held).hasValue(497);
    }

    private List<RabbitDelivery> tags(int... tags) {
        return Arrays.stream(tags).mapToObj(tag -> deliveries.get(tag - 1)).toList();
    }

    private RabbitDelivery delivery(int tag) {
        return new RabbitDelivery(
                new Rig().queue(),
                new Envelope(tag, false, "", ""),
                new BasicProperties(),
                new byte[0],
                held,
                Rig.RETURNS);
    }
}
