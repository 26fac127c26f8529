package dev.waybill.nats;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.tck.app.Application;
import dev.waybill.tck.app.LogCapture;
import dev.waybill.tck.broker.NatsServer;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.logging.Level;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A server that announces its shutdown is left before it drops anything. */
class LameDuckIT {
    @RegisterExtension
    final Rig rig = new Rig();

    @Test
    @Tag("extended")
    void runningEventsAndRequestsMoveToAnotherServer() {
        List<NatsServer> nodes = rig.cluster();
        LogCapture log = rig.own(new LogCapture());
        Shop shop = startOn(nodes).get(Shop.class);
        rig.seen.gate = new CountDownLatch(1);
        shop.created("held");
        CompletableFuture<String> quote = CompletableFuture.supplyAsync(() -> shop.quote("tea"));
        Rig.eventually().until(() -> rig.seen.quotes.get() == 1 && rig.seen.calls.size() == 1);

        NatsServer leaving = nodes.get(0);
        keepOldServerFromRepeatingDeliveries(leaving);
        leaving.enterLameDuckMode();
        Set<String> confirmed = new HashSet<>();
        AtomicInteger sent = new AtomicInteger();
        Rig.eventually().pollInterval(Duration.ofMillis(1)).until(() -> {
            String text = "n" + sent.incrementAndGet();
            // The stream may refuse an event while its leader hands over.
            if (shop.paid(text)
                    .handle((done, failure) -> failure == null)
                    .toCompletableFuture()
                    .join()) {
                confirmed.add(text);
            }
            return leaving.output().contains("Server Exiting");
        });
        rig.seen.gate.countDown();

        assertThat(quote).succeedsWithin(Rig.PATIENCE).isEqualTo("quote for tea");
        shop.created("after");
        rig.awaitCalls("orders.created held #1", "orders.created after #1");
        rig.awaitEmptyStreams(nodes.get(1));
        assertThat(rig.seen.paid).containsAll(confirmed).doesNotHaveDuplicates();
        assertThat(rig.seen.quotes).hasValue(1);
        assertThat(log.atLeast(Level.WARNING)).noneMatch(line -> line.contains("lost its connection"));
    }

    @Test
    @Tag("extended")
    void theEndOfAReplacedConnectionIsNoLoss() {
        List<NatsServer> nodes = rig.cluster();
        LogCapture log = rig.own(new LogCapture());
        Shop shop = startOn(nodes).get(Shop.class);

        nodes.get(0).enterLameDuckMode();
        Rig.eventually()
                .until(() -> log.atLeast(Level.INFO).stream().anyMatch(line -> line.contains("Moved to a new")));
        nodes.get(0).kill();

        Rig.eventually()
                .during(Duration.ofSeconds(5))
                .untilAsserted(() ->
                        assertThat(log.atLeast(Level.WARNING)).noneMatch(line -> line.contains("lost its connection")));
        shop.created("after");
        rig.awaitCalls("orders.created after #1");
    }

    /** Before 2.11.2, a leader delivers before its followers know, so the next one may deliver the same event again. */
    private static void keepOldServerFromRepeatingDeliveries(NatsServer leaving) {
        String stream = "waybill~orders~paid";
        Rig.eventually()
                .ignoreExceptions()
                .until(() -> Bare.on(leaving, nats -> {
                    if (nats.getServerInfo().isSameOrNewerThanVersion("2.11.2")) {
                        return true;
                    }
                    String leader = nats.jetStreamManagement()
                            .getConsumerInfo(stream, "shop")
                            .getClusterInfo()
                            .getLeader();
                    if (leaving.name().equals(leader)) {
                        nats.request(
                                "$JS.API.CONSUMER.LEADER.STEPDOWN." + stream + ".shop", null, Duration.ofSeconds(2));
                        return false;
                    }
                    return leader != null;
                }));
    }

    private Application startOn(List<NatsServer> nodes) {
        return rig.start(rig.shop(nodes.stream().map(NatsServer::url).collect(Collectors.joining(",")))
                .config("waybill.transport.replicas", 3)
                .config("waybill.transport.connect-timeout", Rig.PATIENCE)
                .config("waybill.queue.lease", "10m"));
    }
}
