package dev.waybill.rabbitmq;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.waybill.Settlement;
import dev.waybill.TransportUnavailableException;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.ExclusiveSource;
import dev.waybill.spi.Outgoing;
import dev.waybill.spi.Source;
import dev.waybill.spi.Transport;
import dev.waybill.tck.broker.RabbitServer;
import dev.waybill.tck.stub.Message;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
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
    void anOwnerOnAKilledNodeLeavesItsEventsInOrderHoweverItsWindowGrew() {
        nodes.forEach(RabbitServer::start);
        Transport survivor = rig.open(new Settings(nodes.get(0).url()));
        Transport doomed = rig.open(new Settings(nodes.get(1).url()));
        doomed.declare(rig.queue());
        survivor.declare(rig.queue());
        survivor.send(Rig.numbers(0, 150).stream()
                .<Outgoing>map(text -> Message.event(rig.pattern, text))
                .toList());
        ExclusiveSource owner = own(doomed);
        for (int window = 3; window <= 81; window *= 3) {
            owner.limit(window);
            Rig.read(owner, window - (window == 3 ? 0 : window / 3));
        }

        nodes.get(1).kill();
        if (!nodes.get(0).isAtLeast(4, 3)) {
            // An older broker keeps the events of replaced consumers until their node is back.
            assertKeptOut(survivor);
            nodes.get(1).start();
        }
        ExclusiveSource next = own(survivor);

        next.limit(100);
        assertThat(Rig.texts(Rig.drain(next, 100))).isEqualTo(Rig.numbers(0, 150));

        // A lost consumer that is still counted must neither keep out later owners nor admit a second one.
        Transport third = rig.open(new Settings(nodes.get(2).url()));
        third.declare(rig.queue());
        assertKeptOut(third);
        next.close();
        ExclusiveSource last = own(third);
        third.send(List.of(Message.event(rig.pattern, "last")));
        assertThat(Rig.texts(Rig.read(last, 1))).containsExactly("last");
    }

    @Test
    void anOwnerWithOneConsumerIsFollowedWhileItsNodeIsAway() {
        nodes.forEach(RabbitServer::start);
        Transport survivor = rig.open(new Settings(nodes.get(0).url()));
        Transport doomed = rig.open(new Settings(nodes.get(1).url()));
        doomed.declare(rig.queue());
        survivor.declare(rig.queue());
        survivor.send(List.of(Message.event(rig.pattern, "0"), Message.event(rig.pattern, "1")));
        Rig.read(own(doomed), 1);

        nodes.get(1).kill();

        assertThat(Rig.texts(Rig.drain(own(survivor), 10))).containsExactly("0", "1");
    }

    @Test
    void aListenerOnAKilledNodeHoldsUpNoSender() {
        nodes.forEach(RabbitServer::start);
        Transport survivor = rig.open(new Settings(nodes.get(0).url()));
        survivor.declare(rig.queue());
        var unused = rig.open(new Settings(nodes.get(1).url())).listen(rig.queue());

        nodes.get(1).kill();

        Rig.eventually()
                .ignoreExceptionsInstanceOf(TransportUnavailableException.class)
                .untilAsserted(() -> survivor.send(List.of(Message.event(rig.pattern, "after"))));
        assertThat(Rig.texts(Rig.read(own(survivor), 1))).containsExactly("after");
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

    private void assertKeptOut(Transport transport) {
        List<ExclusiveSource> owned = new ArrayList<>();
        await().during(Duration.ofSeconds(12)).atMost(Duration.ofMinutes(1)).until(() -> {
            try {
                Optional.ofNullable(transport.tryOwn(rig.queue(), "early")).ifPresent(owned::add);
            } catch (TransportUnavailableException electing) {
                return false;
            }
            return true;
        });
        assertThat(owned).isEmpty();
    }

    private ExclusiveSource own(Transport transport) {
        return Rig.eventually()
                .ignoreExceptionsInstanceOf(TransportUnavailableException.class)
                .until(() -> transport.tryOwn(rig.queue(), "owner"), Objects::nonNull);
    }
}
