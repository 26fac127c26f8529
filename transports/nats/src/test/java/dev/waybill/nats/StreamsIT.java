package dev.waybill.nats;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.waybill.Consumers;
import dev.waybill.DeadLetters;
import dev.waybill.DrainSummary;
import dev.waybill.EventConsumer;
import dev.waybill.InvalidMessageException;
import dev.waybill.MessageContext;
import dev.waybill.NoRouteException;
import dev.waybill.TransportUnavailableException;
import dev.waybill.tck.app.Application;
import dev.waybill.tck.broker.NatsServer;
import dev.waybill.tck.stub.LossListener;
import io.nats.client.JetStreamManagement;
import io.nats.client.Message;
import io.nats.client.api.ConsumerConfiguration;
import io.nats.client.api.ConsumerInfo;
import io.nats.client.api.StreamConfiguration;
import io.nats.client.impl.Headers;
import java.io.IOException;
import java.time.Duration;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What JetStream stores, and what happens when others change it. */
class StreamsIT {
    private static final String EVENTS = "waybill~orders~created";

    @RegisterExtension
    final Rig rig = new Rig();

    private final NatsServer server = rig.server();

    @Test
    void aDeletedConsumerOrStreamIsRebuilt() {
        Shop shop = rig.start(rig.shop(server.url())).get(Shop.class);

        Bare.on(server, nats -> nats.jetStreamManagement().deleteConsumer(EVENTS, "shop"));
        rig.awaitFlow(shop, "after the consumer");
        Bare.on(server, nats -> nats.jetStreamManagement().deleteStream(EVENTS));
        rig.awaitFlow(shop, "after the stream");

        assertThat(config(EVENTS).getSubjects()).containsExactly(Shop.CREATED);
    }

    @Test
    void largeEventsBehindSmallOnesComeWithinTheByteBound() {
        rig.start(rig.shop(server.url())).close();
        NatsClient link = Bare.client(server.port());
        rig.own(() -> link.close(Duration.ZERO));
        link.open(new LossListener(new CompletableFuture<>()));
        PullConsumer puller = new PullConsumer(link, EVENTS, "shop", 2_000_000);
        ServerCalls.await("store", link.store(Shop.CREATED, null, new byte[1]));
        assertThat(puller.pull(1000, Duration.ZERO, Message::getData)).hasSize(1);

        IntStream.range(0, 7)
                .forEach(i -> ServerCalls.await("store", link.store(Shop.CREATED, null, new byte[600_000])));

        assertThat(Stream.generate(() -> puller.pull(1000, Duration.ZERO, Message::getData)
                                .size())
                        .limit(4))
                .containsExactly(3, 3, 1, 0);
    }

    @Test
    void retiringTheLastGroupLeavesNoRoute() {
        rig.start(rig.shop(server.url())).close();
        Application operator = rig.start(rig.client(server.url()));

        operator.get(DeadLetters.class).retire("shop", Shop.CREATED);

        assertThatThrownBy(() -> operator.get(Shop.class).created("lost")).isInstanceOf(NoRouteException.class);
        rig.start(rig.shop(server.url()));
        operator.get(Shop.class).created("after");
        rig.awaitCalls("orders.created after #1");
    }

    @Test
    void aGroupThatStartsWhileTheLastIsRetiredKeepsItsEvents() throws IOException {
        rig.start(rig.shop(server.url())).close();
        Sieve sieve = rig.own(new Sieve(server));
        DeadLetters operator = rig.start(rig.client(sieve.url())).get(DeadLetters.class);
        Application.Builder newcomer =
                rig.shop(server.url()).config("waybill.group", "newcomer").config("waybill.queue.autostart", false);
        CompletableFuture<Application> started = new CompletableFuture<>();

        // Just after the stream was found to have no consumer.
        sieve.before("\\$JS\\.API\\.STREAM\\.(UPDATE|DELETE)\\." + EVENTS, () -> {
            Application application = newcomer.start();
            application.get(Shop.class).created("meanwhile");
            started.complete(application);
        });
        Rig.eventually()
                .ignoreExceptionsInstanceOf(TransportUnavailableException.class)
                .untilAsserted(() -> operator.retire("shop", Shop.CREATED));
        Application application = rig.own(started.join());
        application.get(Shop.class).created("after");
        application.get(Consumers.class).create().start();

        rig.awaitCalls("orders.created meanwhile #1", "orders.created after #1");
    }

    @Test
    void aShorterLeaseWaitsUntilNoReplicaHoldsEventsUnderTheLongerOne() {
        rig.seen.gate = new CountDownLatch(1);
        Application old = rig.start(rig.shop(server.url()).config("waybill.queue.lease", "10m"));
        old.get(Shop.class).created("slow");
        rig.awaitCalls("orders.created slow #1");

        Application.Builder shorter = rig.shop(server.url()).config("waybill.queue.lease", "1s");
        try (Application beside = shorter.start()) {
            Rig.eventually().during(Duration.ofSeconds(2)).until(() -> beside.isReady() && rig.seen.calls.size() == 1);
        }
        rig.seen.gate.countDown();
        old.close();
        rig.start(shorter);

        ConsumerInfo consumer =
                Bare.on(server, nats -> nats.jetStreamManagement().getConsumerInfo(EVENTS, "shop"));
        assertThat(consumer.getConsumerConfiguration().getAckWait()).hasSeconds(1);
    }

    @Test
    void anAdoptedConsumerThatGivesUpOnEventsIsRefused() {
        Bare.on(server, nats -> {
            JetStreamManagement api = nats.jetStreamManagement();
            api.addStream(StreamConfiguration.builder()
                    .name("ORDERS")
                    .subjects("orders.>")
                    .build());
            return api.createConsumer(
                    "ORDERS",
                    ConsumerConfiguration.builder()
                            .durable("shop")
                            .maxDeliver(1)
                            .build());
        });

        assertThatThrownBy(adopting()::start).hasStackTraceContaining("max_deliver");
    }

    @Test
    void aDrainOfAPausedConsumerDoesNotClaimThatItIsEmpty() {
        assumeTrue(
                Bare.<Boolean>on(server, nats -> nats.getServerInfo().isSameOrNewerThanVersion("2.11.0")),
                "Consumers can be paused since NATS 2.11");
        Application shop = rig.start(rig.shop(server.url()).config("waybill.queue.autostart", false));
        Consumers consumers = shop.get(Consumers.class);
        shop.get(Shop.class).created("waiting");
        shop.get(Shop.class).paid("other").toCompletableFuture().join();
        ZonedDateTime until = ZonedDateTime.now(ZoneOffset.UTC).plusHours(1);
        Bare.on(server, nats -> nats.jetStreamManagement().pauseConsumer(EVENTS, "shop", until));

        assertThat(consumers.create().drainOnce()).isEqualTo(new DrainSummary(1, 0, 0, false));
        EventConsumer running = consumers.create();
        running.start();
        Rig.eventually().during(Duration.ofSeconds(2)).until(shop::isReady);
        running.stop();

        Bare.on(server, nats -> nats.jetStreamManagement().resumeConsumer(EVENTS, "shop"));
        assertThat(consumers.create().drainOnce()).isEqualTo(new DrainSummary(1, 0, 0, true));
    }

    @Test
    void anAdoptedStreamIsLeftAloneAndItsSubjectsSurviveRetriesAndReplays() {
        Bare.on(
                server,
                nats -> nats.jetStreamManagement()
                        .addStream(StreamConfiguration.builder()
                                .name("ORDERS")
                                .subjects("orders.>")
                                .build()));
        String before = config("ORDERS").toJson();
        rig.seen.failing = true;
        DeadLetters dead = rig.start(adopting()).get(DeadLetters.class);

        Bare.publish(server, Shop.CREATED, "old");
        Bare.publish(server, Shop.PAID, "old");
        Rig.eventually().until(() -> dead.count(Shop.CREATED) == 1 && rig.seen.payments.get() == 1);
        rig.seen.failing = false;
        dead.replayAll(Shop.CREATED);

        rig.awaitCalls("orders.created old #1", "orders.created old #2", "orders.created old #1");
        assertThat(config("ORDERS").toJson()).isEqualTo(before);
    }

    @Test
    void aMissingAdoptedStreamFailsTheDeployment() {
        assertThatThrownBy(adopting()::start).hasStackTraceContaining("'ORDERS' does not exist");
    }

    @Test
    void anEventAtTheSizeLimitIsBuriedAndReplayedWhole() {
        rig.seen.failing = true;
        DeadLetters dead = rig.start(rig.shop(server.url())).get(DeadLetters.class);
        Headers headers = new Headers().put("tenant", "acme").put("Nats-Msg-Id", "once");
        String body = "x".repeat((1 << 20) - headers.serializedLength());

        Bare.on(server, nats -> nats.jetStream().publish(Shop.CREATED, headers, body.getBytes(UTF_8)));
        Rig.eventually().until(() -> dead.count(Shop.CREATED) == 1);
        rig.seen.failing = false;
        assertThat(dead.replayAll(Shop.CREATED)).isEqualTo(1);

        Rig.eventually().until(() -> rig.seen.messages.size() == 3);
        MessageContext<String> replayed = rig.seen.messages.get(2);
        assertThat(replayed.payload().equals(body)).as("the same body").isTrue();
        assertThat(replayed.headers().asMap()).isEqualTo(Map.of("tenant", "acme"));
        rig.awaitEmptyStreams(server);
    }

    @Test
    void anEventOverTheSizeLimitFailsAlone() {
        Shop shop = rig.start(rig.shop(server.url())).get(Shop.class);

        assertThatThrownBy(() -> shop.created("x".repeat(1 << 20))).isInstanceOf(InvalidMessageException.class);
        shop.created("small");

        rig.awaitCalls("orders.created small #1");
    }

    @Test
    void moreWaitingRetriesThanTheServersDefaultBoundStallNothing() {
        rig.seen.failing = true;
        Shop shop = rig.start(rig.shop(server.url())
                        .config("waybill.queue.retry-delay", "10m")
                        .config("waybill.queue.max-retry-delay", "10m"))
                .get(Shop.class);

        IntStream.range(0, 1500).forEach(i -> shop.created("n" + i));

        Rig.eventually().untilAsserted(() -> assertThat(rig.seen.calls.size()).isEqualTo(1500));
    }

    @Test
    void changedKeysReachExistingStreamsAndEvictNothing() {
        Application.Builder idle = rig.shop(server.url()).config("waybill.queue.autostart", false);
        Shop shop = rig.start(idle).get(Shop.class);
        List.of("a", "b", "c").forEach(shop::created);

        Application changed = rig.start(idle.config("waybill.queue.max-length", 2)
                .config("waybill.queue.lease", "7s")
                .config("waybill.queue.dead-letter-retention", "9s"));

        assertThat(changed.get(Consumers.class).create().drainOnce().delivered())
                .isEqualTo(3);
        assertThat(config("waybill~orders~paid").getMaxMsgs()).isEqualTo(2);
        assertThat(config("waybill-dead~shop~orders~created").getMaxAge()).hasSeconds(9);
        ConsumerInfo consumer =
                Bare.on(server, nats -> nats.jetStreamManagement().getConsumerInfo(EVENTS, "shop"));
        assertThat(consumer.getConsumerConfiguration().getAckWait()).hasSeconds(7);
    }

    private Application.Builder adopting() {
        return rig.shop(server.url())
                .config("waybill.queue.orders.created.address", "ORDERS")
                .config("waybill.queue.orders.paid.address", "ORDERS")
                .config("waybill.queue.declare", false);
    }

    private StreamConfiguration config(String stream) {
        return Bare.on(server, nats -> nats.jetStreamManagement().getStreamInfo(stream))
                .getConfiguration();
    }
}
