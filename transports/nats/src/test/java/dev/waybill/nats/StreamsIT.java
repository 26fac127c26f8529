package dev.waybill.nats;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.Consumers;
import dev.waybill.DeadLetters;
import dev.waybill.InvalidMessageException;
import dev.waybill.MessageContext;
import dev.waybill.NoRouteException;
import dev.waybill.tck.app.Application;
import dev.waybill.tck.broker.Loopback;
import dev.waybill.tck.broker.NatsServer;
import dev.waybill.tck.stub.LossListener;
import io.nats.client.Message;
import io.nats.client.api.ConsumerInfo;
import io.nats.client.api.StreamConfiguration;
import io.nats.client.impl.Headers;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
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
    void aStreamWhoseLastConsumerWasDeletedIsNoRoute() {
        rig.start(rig.shop(server.url())).close();
        Shop sending = rig.start(rig.client(server.url())).get(Shop.class);
        sending.created("before");

        Bare.on(server, nats -> nats.jetStreamManagement().deleteConsumer(EVENTS, "shop"));

        Shop fresh = rig.start(rig.client(server.url())).get(Shop.class);
        assertThatThrownBy(() -> fresh.created("lost")).isInstanceOf(NoRouteException.class);
        Rig.eventually()
                .untilAsserted(
                        () -> assertThatThrownBy(() -> sending.created("lost")).isInstanceOf(NoRouteException.class));
        rig.start(rig.shop(server.url()));
        sending.created("after");
        rig.awaitCalls("orders.created after #1");
    }

    @Test
    void largeEventsBehindSmallOnesComeWithinTheByteBound() {
        rig.start(rig.shop(server.url())).close();
        NatsClient link = new NatsClient(new Connector(
                new NatsSettings(
                        "test",
                        List.of(InetSocketAddress.createUnresolved(Loopback.HOST, server.port())),
                        options -> {},
                        null,
                        Rig.PATIENCE,
                        Rig.PATIENCE),
                Thread::new,
                new AtomicInteger()));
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
