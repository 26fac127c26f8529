package dev.waybill.rabbitmq;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.Settlement;
import dev.waybill.spi.QueueSpec;
import dev.waybill.spi.Source;
import dev.waybill.spi.Transport;
import dev.waybill.tck.broker.RabbitServer;
import dev.waybill.tck.stub.Message;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The broker is killed the moment it has confirmed what it stored in a queue that it has just made. */
@Tag("extended")
class NewQueueIT {
    private static RabbitServer server;

    @RegisterExtension
    final Rig rig = new Rig();

    @BeforeAll
    static void startBroker() {
        server = RabbitServer.started();
    }

    @AfterAll
    static void stopBroker() {
        server.close();
    }

    @Test
    void theEventsOfAnotherPublisherAndTheBindingSurvive() {
        assertEventsSurvive(new Settings(server.url()));
    }

    @Test
    void theySurviveWhereTheQueueLimitLeavesNoRoomForAnother() {
        server.ctl("add_vhost", rig.group);
        server.ctl("set_permissions", "-p", rig.group, "guest", ".*", ".*", ".*");
        server.ctl("set_vhost_limits", "-p", rig.group, "{\"max-queues\": 2}");

        assertEventsSurvive(new Settings(server.url() + "/" + rig.group));
    }

    @Test
    void theFirstRetrySurvives() {
        Duration delay = Duration.ofHours(1);
        QueueSpec queue = rig.retryingAfter(delay);
        Transport transport = rig.open(new Settings(server.url()));
        transport.declare(queue);
        transport.send(List.of(Message.event(rig.pattern, "later")));
        Source source = transport.source(queue);

        Rig.settle(source, Rig.read(source, 1), new Settlement.Retry(delay));
        server.restart();

        try (Bare bare = new Bare(server.port())) {
            bare.awaitReady(Names.waitQueue(queue, delay), 1);
        }
    }

    private void assertEventsSurvive(Settings settings) {
        Transport publisher = rig.open(settings);
        Transport consumer = rig.open(settings);
        // The publisher does not wait for the declaration to return.
        new Thread(() -> consumer.declare(rig.queue())).start();

        Rig.eventually().untilAsserted(() -> send(publisher, "before"));
        server.restart();

        // Nothing is declared again, so this also needs the old binding.
        Transport next = rig.open(settings);
        Rig.eventually().untilAsserted(() -> send(next, "after"));
        assertThat(Rig.texts(Rig.read(next.source(rig.queue()), 1))).containsExactly("before");
    }

    private void send(Transport transport, String text) {
        Message message = Message.event(rig.pattern, text);
        transport.send(List.of(message));
        message.awaitConfirm();
    }
}
