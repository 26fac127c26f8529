package dev.waybill.nats;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.tck.app.Application;
import dev.waybill.tck.app.LogCapture;
import dev.waybill.tck.broker.NatsServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.logging.Level;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The server gives requests to replicas at random, and those that wait move to one that has room. */
class SlowReplicaIT {
    private static final int REQUESTS = 600;

    @RegisterExtension
    final Rig rig = new Rig();

    private final Shop.Seen fast = new Shop.Seen();

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void onlyTheRequestsThatHaveStartedWaitForAStuckReplica(boolean addressed) {
        NatsServer server = rig.server();
        Application.Builder replica = replica(server.url());
        if (addressed) {
            replica.config("waybill.queue.prices.quote.address", "quotes");
        }
        List<CompletableFuture<String>> quotes = askBoth(replica, server.url());

        Rig.eventually()
                .until(() -> quotes.stream().filter(CompletableFuture::isDone).count() == REQUESTS - 2);
        rig.seen.gate.countDown();

        assertEachRanOnce(quotes);
        assertThat(rig.seen.quotes).hasValue(2);
    }

    @Test
    void aReplicaThatStopsWhileItTakesRequestsOverLosesNone() {
        NatsServer server = rig.server();
        rig.seen.gate = new CountDownLatch(1);
        rig.start(replica(server.url()));
        Application.Builder helper = replica(server.url()).instance(Shop.Seen.class, fast);
        Shop shop = rig.start(rig.client(server.url())).get(Shop.class);
        List<CompletableFuture<String>> quotes = new ArrayList<>();

        for (int round = 0; round < 3; round++) {
            try (Application stopping = helper.start()) {
                int before = fast.quotes.get();
                quotes.addAll(ask(shop, quotes.size()));
                Rig.eventually()
                        .pollInterval(Duration.ofMillis(1))
                        .until(() -> stopping.isReady() && fast.quotes.get() - before > REQUESTS * 2 / 3);
            }
        }
        rig.seen.gate.countDown();

        assertEachRanOnce(quotes);
    }

    @Test
    void replicasWithoutThePermissionKeepTheirRequests() {
        NatsServer server = rig.server("authorization { users: [ { user: shop, password: secret,"
                + " permissions: { subscribe: [\"_INBOX.>\", \"prices.>\"] } } ] }");
        LogCapture log = rig.own(new LogCapture());
        String url = server.url().replace("//", "//shop:secret@");
        List<CompletableFuture<String>> quotes = askBoth(replica(url), url);

        Rig.eventually().until(() -> server.output().contains(RequestBalancer.ROOT));
        rig.seen.gate.countDown();

        assertEachRanOnce(quotes);
        assertThat(log.atLeast(Level.WARNING)).isEmpty();
    }

    private Application.Builder replica(String url) {
        return rig.shop(url).config("waybill.queue.concurrency", 2);
    }

    private List<CompletableFuture<String>> askBoth(Application.Builder replica, String url) {
        rig.seen.gate = new CountDownLatch(1);
        rig.start(replica);
        rig.start(replica.instance(Shop.Seen.class, fast));
        return ask(rig.start(rig.client(url)).get(Shop.class), 0);
    }

    private static List<CompletableFuture<String>> ask(Shop shop, int first) {
        return IntStream.range(first, first + REQUESTS)
                .mapToObj(i -> shop.quoteLater("n" + i).toCompletableFuture())
                .toList();
    }

    private void assertEachRanOnce(List<CompletableFuture<String>> quotes) {
        for (int i = 0; i < quotes.size(); i++) {
            assertThat(quotes.get(i)).succeedsWithin(Rig.PATIENCE).isEqualTo("quote for n" + i);
        }
        assertThat(rig.seen.quotes.get() + fast.quotes.get()).isEqualTo(quotes.size());
    }
}
