package dev.waybill.rabbitmq;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.InvalidMessageException;
import dev.waybill.MessagingException;
import dev.waybill.Settlement;
import dev.waybill.TransportUnavailableException;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.Source;
import dev.waybill.spi.Transport;
import dev.waybill.tck.broker.Certificates;
import dev.waybill.tck.broker.Loopback;
import dev.waybill.tck.broker.RabbitServer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** What needs a broker with settings of its own: TLS, a size limit and a short consumer timeout. */
class ConfiguredBrokerIT {
    private static final int MAX_BODY = 1 << 20;
    private static final int TLS_PORT = Loopback.freePort();

    private static Certificates certificates;
    private static RabbitServer server;

    @RegisterExtension
    final Rig rig = new Rig();

    @BeforeAll
    static void startBroker(@TempDir Path directory) {
        certificates = Certificates.createIn(directory);
        server = RabbitServer.started(
                RabbitServer.tlsListener(TLS_PORT, certificates),
                "max_message_size = " + MAX_BODY,
                "consumer_timeout = 2000");
        // Channels look for overdue acks once a minute otherwise.
        server.ctl("eval", "application:set_env(rabbit, channel_tick_interval, 200).");
    }

    @AfterAll
    static void stopBroker() {
        server.close();
    }

    @Test
    void tlsCarriesMessages() throws Exception {
        Transport transport =
                rig.open(new Settings("amqps://localhost:" + TLS_PORT).trusting(certificates.trustStore()));
        transport.declare(rig.queue());

        transport.send(List.of(Message.event(rig.pattern, "private")));

        assertThat(Rig.texts(Rig.read(transport.source(rig.queue()), 1))).containsExactly("private");
    }

    @Test
    void aCertificateForAnotherHostIsRefused() throws Exception {
        Settings settings = new Settings("amqps://127.0.0.1:" + TLS_PORT).trusting(certificates.trustStore());

        assertThatThrownBy(() -> rig.open(settings))
                .isExactlyInstanceOf(MessagingException.class)
                .hasMessageContainingAll("TLS", "subject alternative name");
    }

    @Test
    void anUntrustedCertificateIsRefused() throws Exception {
        Settings settings = new Settings("amqps://localhost:" + TLS_PORT).trusting(certificates.untrustedStore());

        assertThatThrownBy(() -> rig.open(settings))
                .isExactlyInstanceOf(MessagingException.class)
                .hasMessageContainingAll("PKIX", "tls.trust-store");
    }

    @Test
    void aBodyOverTheBrokersLimitIsRefusedAndItsNeighboursAreNot() {
        Transport transport = rig.open(new Settings(server.url()));
        transport.declare(rig.queue());
        Message before = Message.event(rig.pattern, "before");
        Message over = Message.event(rig.pattern, "x".repeat(MAX_BODY + 1));
        Message largest = Message.event(rig.pattern, "x".repeat(MAX_BODY));

        transport.send(List.of(before, over, largest));

        assertThat(over.awaitFailure())
                .isInstanceOf(InvalidMessageException.class)
                .hasMessageContaining("max size " + MAX_BODY);
        before.awaitConfirm();
        largest.awaitConfirm();
    }

    @Test
    void afterAConsumerTimeoutNoOldTagIsAcknowledgedOnTheNewChannel() {
        Transport transport = rig.open(new Settings(server.url()));
        transport.declare(rig.queue());
        transport.send(List.of(Message.event(rig.pattern, "slow")));
        Source old = transport.source(rig.queue());
        List<Delivery> stale = Rig.read(old, 1);

        Rig.eventually()
                .untilAsserted(() -> assertThatThrownBy(() -> old.read(1, Duration.ofSeconds(1)))
                        .isInstanceOf(TransportUnavailableException.class));
        old.close();
        Source next = transport.source(rig.queue());
        assertThat(Rig.read(next, 1).get(0).returns()).isOne();

        assertThatThrownBy(() -> Rig.settle(old, stale, Settlement.ACK))
                .isInstanceOf(TransportUnavailableException.class);
        assertThatThrownBy(() -> Rig.settle(old, stale, Rig.DEAD)).isInstanceOf(TransportUnavailableException.class);
        next.close();
        assertThat(Rig.read(transport.source(rig.queue()), 1).get(0).returns()).isEqualTo(2);
        assertThat(transport.deadLetters(rig.queue()).count()).isZero();
        assertThat(rig.lost).isNotDone();
    }
}
