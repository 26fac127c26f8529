package dev.waybill.rabbitmq;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.EventPattern;
import dev.waybill.InvalidMessageException;
import dev.waybill.MessagingException;
import dev.waybill.Settlement;
import dev.waybill.TransportUnavailableException;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.Source;
import dev.waybill.spi.Transport;
import dev.waybill.tck.app.Application;
import dev.waybill.tck.broker.Certificates;
import dev.waybill.tck.broker.Loopback;
import dev.waybill.tck.broker.RabbitServer;
import dev.waybill.tck.broker.TcpProxy;
import dev.waybill.tck.stub.Message;
import jakarta.enterprise.context.ApplicationScoped;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** What needs a broker with settings of its own: TLS with client certificates, a size limit and a short consumer timeout. */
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
                "ssl_options.verify = verify_peer",
                "ssl_options.fail_if_no_peer_cert = true",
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
        Transport transport = rig.open(new Settings("amqps://localhost:" + TLS_PORT)
                .secured(certificates.trustStore(), certificates.keyStore()));
        transport.declare(rig.queue());

        transport.send(List.of(Message.event(rig.pattern, "private")));

        assertThat(Rig.texts(Rig.read(transport.source(rig.queue()), 1))).containsExactly("private");
    }

    @Test
    void aClientCertificateComesFromTheKeyStoreAndIsMissedWithoutIt() {
        Application.Builder application = rig.application(Slow.class)
                .instance(Runs.class, new Runs())
                .config("waybill.transport.url", "amqps://localhost:" + TLS_PORT)
                .config("waybill.transport.connect-timeout", "2s")
                .config("waybill.transport.tls.trust-store", certificates.trustStore())
                .config("waybill.transport.tls.trust-store-password", Certificates.PASSWORD);
        assertThatThrownBy(() -> rig.start(application)).hasStackTraceContaining("RabbitMQ at localhost");

        application
                .config("waybill.transport.connect-timeout", "30s")
                .config("waybill.transport.tls.key-store", certificates.keyStore())
                .config("waybill.transport.tls.key-store-password", Certificates.PASSWORD);

        Rig.eventually().until(rig.start(application)::isReady);
    }

    @Test
    void aReplacedTrustStoreIsReadForTheNextConnection(@TempDir Path directory) throws IOException {
        Path trusted = Files.copy(certificates.trustStore(), directory.resolve("trust.p12"));
        try (TcpProxy proxy = TcpProxy.to(TLS_PORT)) {
            Application application = rig.start(rig.application(Slow.class)
                    .instance(Runs.class, new Runs())
                    .config("waybill.transport.url", "amqps://localhost:" + proxy.port())
                    .config("waybill.transport.tls.trust-store", trusted)
                    .config("waybill.transport.tls.trust-store-password", Certificates.PASSWORD)
                    .config("waybill.transport.tls.key-store", certificates.keyStore())
                    .config("waybill.transport.tls.key-store-password", Certificates.PASSWORD));
            Rig.eventually().until(application::isReady);

            Files.copy(certificates.untrustedStore(), trusted, StandardCopyOption.REPLACE_EXISTING);
            proxy.disconnect();
            Rig.eventually()
                    .until(() ->
                            String.valueOf(application.readiness().getData()).contains("TLS with"));

            Files.copy(certificates.trustStore(), trusted, StandardCopyOption.REPLACE_EXISTING);
            Rig.eventually().until(application::isReady);
        }
    }

    @Test
    void aCertificateForAnotherHostIsRefused() throws Exception {
        Settings settings = new Settings("amqps://127.0.0.1:" + TLS_PORT)
                .secured(certificates.trustStore(), certificates.keyStore());

        assertThatThrownBy(() -> rig.open(settings))
                .isExactlyInstanceOf(MessagingException.class)
                .hasMessageContainingAll("TLS", "subject alternative name");
    }

    @Test
    void anUntrustedCertificateIsRefused() throws Exception {
        Settings settings = new Settings("amqps://localhost:" + TLS_PORT)
                .secured(certificates.untrustedStore(), certificates.keyStore());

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
    void aMessageFromBeforeTheLimitWasLoweredStillBecomesADeadLetter() {
        Transport transport = rig.open(new Settings(server.url()));
        transport.declare(rig.queue());
        // On 3.x, a channel reads the limit when it opens.
        setSizeLimit(2 * MAX_BODY);
        try (Bare earlier = new Bare(server.port())) {
            earlier.publish("", rig.work, null, new byte[MAX_BODY + 1]);
            setSizeLimit(MAX_BODY);

            earlier.publish("", rig.work, "next");
            Source source = transport.source(rig.queue());
            List<Delivery> read = Rig.read(source, 2);

            assertThatThrownBy(() -> Rig.settle(source, read, Rig.DEAD)).hasMessageContaining("max size");
            source.close();

            assertThat(earlier.take(rig.dead).getBody()).hasSize(MAX_BODY + 1);
            assertThat(Rig.texts(Rig.read(transport.source(rig.queue()), 1))).containsExactly("next");
        }
    }

    @Test
    void anApplicationGoesOnAfterAConsumerTimeout() {
        Runs runs = new Runs();
        Application application = rig.start(
                rig.application(Slow.class).instance(Runs.class, runs).config("waybill.transport.url", server.url()));
        int logged = server.output().length();

        try (Bare bare = new Bare(server.port())) {
            bare.publish(rig.exchange, "slow", "1");
            Rig.eventually().until(() -> !runs.started.isEmpty());
            // 3.10 closes the channel, while 4.3 only cancels the consumer and logs nothing. Both take the event back.
            bare.awaitReady(rig.group + ".slow", 1);
            runs.gate.complete(null);
            bare.publish(rig.exchange, "slow", "2");

            Rig.eventually().untilAsserted(() -> assertThat(runs.started).containsExactlyInAnyOrder(1, 1, 2));
            Rig.eventually().until(application::isReady);
            application.close();
            bare.awaitReady(rig.group + ".slow", 0);
        }
        assertThat(server.output().substring(logged)).doesNotContain("unknown delivery tag");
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

    private static void setSizeLimit(int bytes) {
        server.ctl(
                "eval",
                "application:set_env(rabbit, max_message_size, %1$d), persistent_term:put(max_message_size, %1$d)."
                        .formatted(bytes));
    }

    static final class Runs {
        final List<Integer> started = new CopyOnWriteArrayList<>();
        final CompletableFuture<Void> gate = new CompletableFuture<>();
    }

    @ApplicationScoped
    static class Slow {
        @EventPattern("slow")
        void run(Integer number, Runs runs) {
            runs.started.add(number);
            runs.gate.join();
        }
    }
}
