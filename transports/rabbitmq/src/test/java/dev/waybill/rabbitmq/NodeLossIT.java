package dev.waybill.rabbitmq;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.Settlement;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.Source;
import dev.waybill.spi.Transport;
import dev.waybill.tck.broker.RabbitServer;
import dev.waybill.tck.stub.Message;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("extended")
class NodeLossIT {
    @RegisterExtension
    final Rig rig = new Rig();

    private final List<RabbitServer> nodes = RabbitServer.cluster(3);

    @AfterEach
    void stop() {
        nodes.forEach(RabbitServer::close);
    }

    @Test
    void theEventsOfAKilledNodesConsumerComeBackBeforeTheBrokersDefaultMinute() {
        nodes.forEach(RabbitServer::start);
        Transport survivor = rig.open(new Settings(nodes.get(0).url()));
        survivor.declare(rig.queue());
        Transport doomed = rig.open(new Settings(nodes.get(1).url()));
        doomed.declare(rig.queue());
        survivor.send(List.of(Message.event(rig.pattern, "held")));
        Rig.read(doomed.source(rig.queue()), 1);
        Source next = survivor.source(rig.queue());

        nodes.get(1).kill();
        long killed = System.nanoTime();

        List<Delivery> returned = Rig.read(next, 1);
        assertThat(Duration.ofNanos(System.nanoTime() - killed)).isLessThan(Duration.ofSeconds(45));
        assertThat(Rig.texts(returned)).containsExactly("held");
        // Its wait queue has to be made while the node is away.
        Rig.settle(next, returned, new Settlement.Retry(Rig.RETRY_DELAY));
        assertThat(Rig.read(next, 1).get(0).attempt()).isEqualTo(2);
    }
}
