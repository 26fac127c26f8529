package dev.waybill.nats;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.NoRouteException;
import dev.waybill.TransportUnavailableException;
import dev.waybill.tck.app.Application;
import dev.waybill.tck.app.LogCapture;
import dev.waybill.tck.broker.NatsServer;
import io.nats.client.JetStreamManagement;
import io.nats.client.api.ConsumerConfiguration;
import io.nats.client.api.RetentionPolicy;
import io.nats.client.api.StreamConfiguration;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.logging.Level;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A stream with no consumer confirms events and drops them. No send that begins after the deletion is confirmed. */
class DeletedConsumerIT {
    private static final String EVENTS = "waybill~orders~paid";
    private static final int ROUNDS = 5;
    /** The sender may do only what sending needs, which leaves out the advisories. */
    private static final String USERS = "no_auth_user: shop\nauthorization { users: [ { user: shop, password: secret },"
            + " { user: least, password: secret, permissions: { subscribe: \"_INBOX.>\","
            + " publish: [\"orders.>\", \"$JS.API.STREAM.NAMES\", \"$JS.API.STREAM.INFO.*\"] } },"
            + " { user: blind, password: secret, permissions: { publish:"
            + " [\"orders.>\", \"$JS.API.STREAM.INFO.waybill~orders~created\"] } } ] }";

    @RegisterExtension
    final Rig rig = new Rig();

    @ParameterizedTest
    @ValueSource(strings = {"shop", "least"})
    void theVeryNextSendIsNoRoute(String user) {
        NatsServer server = rig.server(USERS);
        LogCapture log = rig.own(new LogCapture());
        rig.start(rig.shop(server.url())).close();

        assertNoRouteAfterEachDeletion(server, EVENTS, sender(server, user));

        assertThat(log.atLeast(Level.WARNING)).noneMatch(line -> line.contains("Violation"));
        assertThat(log.atLeast(Level.WARNING))
                .filteredOn(line -> line.contains("slows sends"))
                .hasSize(user.equals("least") ? 1 : 0);
    }

    @Test
    void soItIsOnAnAdoptedStream() {
        NatsServer server = rig.server(USERS);
        adoptedStream(server);

        assertNoRouteAfterEachDeletion(server, "ORDERS", sender(server, "shop"));
    }

    @Test
    @Tag("extended")
    void soItIsInACluster() {
        List<NatsServer> nodes = rig.cluster();
        rig.start(rig.shop(nodes.get(0).url())
                        .config("waybill.transport.replicas", 3)
                        .config("waybill.transport.connect-timeout", Rig.PATIENCE))
                .close();

        for (NatsServer node : nodes) {
            assertNoRouteAfterEachDeletion(
                    nodes.get(0), EVENTS, rig.start(rig.client(node.url())).get(Shop.class));
        }
    }

    @Test
    void soItIsThroughALeafNodeWhetherOrNotTheDomainIsSet() {
        LeafNode leaf = new LeafNode(rig);
        rig.start(rig.shop(leaf.hub.url())).close();

        for (Application.Builder sender : List.of(
                rig.client(leaf.url()), rig.client(leaf.url()).config("waybill.transport.domain", LeafNode.DOMAIN))) {
            assertNoRouteAfterEachDeletion(leaf.hub, EVENTS, rig.start(sender).get(Shop.class));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"shop", "least"})
    void whatIsConfirmedWhileAReplicaRebuildsTheConsumerIsHandled(String user) {
        NatsServer server = rig.server(USERS);
        rig.start(rig.shop(server.url()));
        Shop shop = sender(server, user);

        shop.paid("before").toCompletableFuture().join();

        Bare.on(server, nats -> nats.jetStreamManagement().deleteConsumer(EVENTS, "shop"));
        Set<String> confirmed = ConcurrentHashMap.newKeySet();
        AtomicInteger sent = new AtomicInteger();
        Rig.eventually().pollInterval(Duration.ofMillis(1)).until(() -> {
            String text = "n" + sent.incrementAndGet();
            var unused = shop.paid(text).thenRun(() -> confirmed.add(text));
            return confirmed.size() > 100;
        });

        Rig.eventually().untilAsserted(() -> assertThat(rig.seen.paid).containsAll(confirmed));
    }

    @Test
    void deletingOneOfTwoConsumersFailsNoSend() {
        NatsServer server = rig.server(USERS);
        rig.start(rig.shop(server.url()));
        rig.start(rig.shop(server.url()).config("waybill.group", "other")).close();
        Shop shop = sender(server, "shop");
        shop.paid("before").toCompletableFuture().join();

        Bare.on(server, nats -> nats.jetStreamManagement().deleteConsumer(EVENTS, "other"));

        Rig.eventually()
                .during(Duration.ofSeconds(2))
                .until(() -> shop.paid("after").toCompletableFuture().join() == null);
    }

    @Test
    void sendsDoNotEachCostALookUp() {
        NatsServer server = rig.server(USERS);
        rig.start(rig.shop(server.url())).close();
        Shop shop = sender(server, "shop");
        long before = apiCalls(server);

        IntStream.range(0, 2000).forEach(i -> shop.created("n" + i));

        assertThat(apiCalls(server) - before).isBetween(1L, 200L);
    }

    @Test
    void aLostLookUpIsRepeated() throws IOException {
        NatsServer server = rig.server();
        rig.start(rig.shop(server.url())).close();
        Bare.on(server, nats -> nats.jetStreamManagement().deleteConsumer(EVENTS, "shop"));
        Sieve sieve = rig.own(new Sieve(server));
        Shop shop = rig.start(rig.client(sieve.url())).get(Shop.class);

        sieve.lose("$JS.API.STREAM.INFO." + EVENTS);
        CompletableFuture<Void> dropped = shop.paid("dropped").toCompletableFuture();

        assertThatThrownBy(dropped::join).hasCauseInstanceOf(NoRouteException.class);
    }

    @Test
    void aSenderThatMayNotLookAtOneStreamIsToldSoAndStillReachesAnother() {
        NatsServer server = rig.server(USERS);
        rig.start(rig.shop(server.url()));

        Shop shop = sender(server, "blind");

        CompletableFuture<Void> unchecked = shop.paid("unchecked").toCompletableFuture();
        shop.created("behind it");

        assertThatThrownBy(unchecked::join)
                .hasCauseInstanceOf(TransportUnavailableException.class)
                .hasMessageContainingAll("was not sent", "$JS.API.STREAM.INFO." + EVENTS, "permission");
    }

    private Shop sender(NatsServer server, String user) {
        return rig.start(rig.client(server.url().replace("//", "//" + user + ":secret@")))
                .get(Shop.class);
    }

    private static void adoptedStream(NatsServer server) {
        Bare.on(
                server,
                nats -> nats.jetStreamManagement()
                        .addStream(StreamConfiguration.builder()
                                .name("ORDERS")
                                .subjects("orders.>")
                                .retentionPolicy(RetentionPolicy.Interest)
                                .build()));
    }

    private static void assertNoRouteAfterEachDeletion(NatsServer server, String stream, Shop shop) {
        Bare.on(server, nats -> {
            JetStreamManagement api = nats.jetStreamManagement();
            for (int i = 0; i < ROUNDS; i++) {
                if (api.getConsumerNames(stream).isEmpty()) {
                    api.createConsumer(
                            stream,
                            ConsumerConfiguration.builder().durable("shop").build());
                }
                shop.paid("before").toCompletableFuture().join();

                api.deleteConsumer(stream, "shop");

                Stream.generate(() -> shop.paid("dropped").toCompletableFuture())
                        .limit(20)
                        .toList()
                        .forEach(send -> assertThatThrownBy(send::join).hasCauseInstanceOf(NoRouteException.class));
            }
            return stream;
        });
    }

    private static long apiCalls(NatsServer server) {
        return Bare.on(
                server,
                nats -> nats.jetStreamManagement()
                        .getAccountStatistics()
                        .getApi()
                        .getTotalApiRequests());
    }
}
