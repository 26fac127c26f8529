package dev.waybill.nats;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.Consumers;
import dev.waybill.MessageContext;
import dev.waybill.MessageTimeoutException;
import dev.waybill.TransportUnavailableException;
import dev.waybill.tck.app.Application;
import dev.waybill.tck.broker.ChildProcess;
import dev.waybill.tck.broker.Loopback;
import dev.waybill.tck.broker.NatsServer;
import dev.waybill.tck.broker.TcpProxy;
import io.nats.client.api.StreamInfo;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Links that fall silent, servers that die, and what is left after a stop. */
class ConnectionIT {
    @RegisterExtension
    final Rig rig = new Rig();

    @Test
    void aSilentLinkIsNoticedAndReplaced() {
        TcpProxy proxy = rig.own(TcpProxy.to(rig.server().port()));
        Application shop = rig.start(rig.shop("nats://" + Loopback.HOST + ":" + proxy.port()));

        proxy.silence();
        Rig.eventually().atMost(Duration.ofSeconds(15)).until(() -> proxy.accepted() > 1);
        assertThat(shop.isReady()).isFalse();
        proxy.resume();

        rig.awaitFlow(shop.get(Shop.class), "after");
    }

    @Test
    void eventsThatWereNeverWrittenWaitForTheNextConnectionInOrder() {
        NatsServer server = rig.server();
        rig.start(rig.shop(server.url()));
        TcpProxy proxy = rig.own(TcpProxy.to(server.port()));
        Shop shop = rig.start(rig.client("nats://" + Loopback.HOST + ":" + proxy.port()))
                .get(Shop.class);

        // They wait for a look-up of their stream, which is lost.
        proxy.silence();
        List<CompletionStage<Void>> sends =
                Stream.of("a", "b", "c").map(shop::paid).toList();
        proxy.resume();
        proxy.disconnect();

        assertThat(sends).allSatisfy(send -> assertThat(send).succeedsWithin(Rig.PATIENCE));
        Rig.eventually().untilAsserted(() -> assertThat(rig.seen.paid).containsExactly("a", "b", "c"));
    }

    @Test
    void inTheInstantOfADisconnectOnlyWhatMayHaveBeenSentFails() {
        NatsServer server = rig.server();
        rig.start(rig.shop(server.url())).close();
        TcpProxy proxy = rig.own(TcpProxy.to(server.port()));
        Shop shop = rig.start(rig.client("nats://" + Loopback.HOST + ":" + proxy.port()))
                .get(Shop.class);
        List<CompletableFuture<String>> fates = new ArrayList<>();

        for (int round = 0; round < 5; round++) {
            shop.created("connected");
            for (int i = 0; i < 5000; i++) {
                if (i == 100) {
                    proxy.disconnect();
                }
                fates.add(shop.paid("n")
                        .handle((done, e) -> e == null ? "confirmed" : e.toString())
                        .toCompletableFuture());
            }
            fates.forEach(CompletableFuture::join);
        }

        assertThat(fates.stream().map(CompletableFuture::join).distinct())
                .allMatch(fate -> fate.equals("confirmed") || fate.contains("may have it"));
    }

    @Test
    void aHostNameMayHaveUnderscores(@TempDir Path directory) throws IOException {
        Path hosts = Files.writeString(directory.resolve("hosts"), Loopback.HOST + " shop_broker_1\n");
        String url = "nats://shop_broker_1:" + rig.server().port();

        // Only a new JVM takes another hosts file.
        try (ChildProcess shop =
                ChildProcess.java(Connecting.class, List.of("-Djdk.net.hosts.file=" + hosts), List.of(url))) {
            assertThat(shop.awaitSuccess()).contains("ready: true");
        }
    }

    public static final class Connecting {
        public static void main(String[] url) {
            try (Application shop = new Rig().shop(url[0]).start()) {
                System.out.println("ready: " + shop.isReady());
            }
        }
    }

    @Test
    void theServerThatWasLostIsTriedLast() {
        int port = rig.server().port();
        TcpProxy first = rig.own(TcpProxy.to(port));
        TcpProxy second = rig.own(TcpProxy.to(port));
        rig.start(
                rig.client("nats://" + Loopback.HOST + ":" + first.port() + "," + Loopback.HOST + ":" + second.port()));

        first.disconnect();

        Rig.eventually().until(() -> second.accepted() == 1);
        assertThat(first.accepted()).isEqualTo(1);
    }

    @Test
    void anIdleLinkIsKept() {
        TcpProxy proxy = rig.own(TcpProxy.to(rig.server().port()));
        Application client = rig.start(rig.client("nats://" + Loopback.HOST + ":" + proxy.port())
                .config("waybill.transport.heartbeat-seconds", 1));

        Rig.eventually().during(Duration.ofSeconds(4)).until(client::isReady);

        assertThat(proxy.accepted()).isEqualTo(1);
    }

    @Test
    void theNextServerTakesOverAndAStopLeavesNoThread() {
        NatsServer first = rig.server();
        NatsServer second = rig.server();
        Application shop = rig.start(rig.shop(first.url() + "," + second.url()));
        rig.awaitFlow(shop.get(Shop.class), "first");

        first.kill();
        rig.awaitFlow(shop.get(Shop.class), "second");
        assertThat(clientThreads()).isNotEmpty();
        shop.close();

        assertThat(clientThreads()).isEmpty();
        Rig.eventually()
                .untilAsserted(() -> assertThat(Thread.getAllStackTraces().keySet())
                        .noneMatch(thread -> thread.getName().startsWith("waybill")));
    }

    @Test
    void confirmedEventsSurviveTheLossOfTheirLeaderInAClusterOfThree() {
        List<Integer> routes = Stream.generate(Loopback::freePort).limit(3).toList();
        String peers = routes.stream()
                .map(port -> "\"nats://" + Loopback.HOST + ":" + port + "\"")
                .collect(Collectors.joining(","));
        List<NatsServer> nodes = routes.stream()
                .map(port -> rig.server("cluster { name: test, listen: \"" + Loopback.HOST + ":" + port
                        + "\", routes: [" + peers + "] }"))
                .toList();
        Application application =
                rig.start(rig.shop(nodes.stream().map(NatsServer::url).collect(Collectors.joining(",")))
                        .config("waybill.transport.replicas", 3)
                        .config("waybill.transport.connect-timeout", Rig.PATIENCE)
                        .config("waybill.queue.lease", "3s")
                        .config("waybill.queue.autostart", false));
        Shop shop = application.get(Shop.class);
        shop.created("before");
        List<StreamInfo> streams =
                Bare.on(nodes.get(0), nats -> nats.jetStreamManagement().getStreams());
        assertThat(streams)
                .isNotEmpty()
                .allMatch(stream -> stream.getConfiguration().getReplicas() == 3);
        String leader = Bare.on(
                        nodes.get(0), nats -> nats.jetStreamManagement().getStreamInfo("waybill~orders~created"))
                .getClusterInfo()
                .getLeader();

        nodes.stream()
                .filter(node -> leader.endsWith("" + node.port()))
                .findAny()
                .orElseThrow()
                .kill();
        // An election is an outage, and never passes for a missing route.
        Rig.eventually()
                .ignoreExceptionsMatching(
                        e -> e instanceof TransportUnavailableException || e instanceof MessageTimeoutException)
                .untilAsserted(() -> shop.created("after"));
        application.get(Consumers.class).create().start();

        Rig.eventually()
                .untilAsserted(() -> assertThat(rig.seen.messages)
                        .extracting(MessageContext::payload)
                        .contains("before", "after"));
    }

    private static List<Thread> clientThreads() {
        return Thread.getAllStackTraces().entrySet().stream()
                .filter(thread -> Stream.of(thread.getValue())
                        .anyMatch(frame -> frame.getClassName().startsWith("io.nats")))
                .map(Map.Entry::getKey)
                .toList();
    }
}
