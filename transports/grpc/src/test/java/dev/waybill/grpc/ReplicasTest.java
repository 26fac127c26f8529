package dev.waybill.grpc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.waybill.grpc.counter.CounterGrpc;
import dev.waybill.grpc.counter.Item;
import dev.waybill.tck.broker.Loopback;
import dev.waybill.tck.broker.TcpProxy;
import io.grpc.Server;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.StreamObserver;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class ReplicasTest {
    @AutoClose
    final Replicas replicas = new Replicas();

    @AutoClose
    final Rig first = new Rig().with("grpc.client.self.target", replicas.target());

    @AutoClose
    final Rig second = new Rig();

    private void callUntilServedBy(Rig replica) {
        await().atMost(Duration.ofSeconds(90))
                .pollInterval(Duration.ofMillis(20))
                .ignoreExceptions()
                .until(() -> {
                    first.one("hello");
                    return !replica.seen.notes.isEmpty();
                });
    }

    @Test
    void callsGoToEveryAddress() {
        replicas.ports.addAll(List.of(first.start().port, second.start().port));

        callUntilServedBy(first);
        callUntilServedBy(second);
    }

    @Test
    void aNewReplicaIsFoundWhenAConnectionIsOldAndARunningStreamGoesOn() {
        replicas.ports.add(first.with("grpc.server.max-connection-age", "1s").start().port);
        Rig.Received answers = new Rig.Received();
        StreamObserver<Item> chat = first.stubs.async.chat(answers);
        first.one("hello");

        replicas.ports.add(second.start().port);
        callUntilServedBy(second);

        chat.onNext(CounterService.item("still here"));
        chat.onCompleted();
        assertThat(answers.end.join().isOk()).isTrue();
        assertThat(answers.items).hasSize(1);
    }

    @Test
    @Tag("extended")
    void aReplicaThatDiesSilentlyGetsNoMoreCalls() {
        try (TcpProxy network = TcpProxy.to(second.start().port)) {
            replicas.ports.addAll(
                    List.of(first.with("grpc.client.self.deadline", "2s").start().port, network.port()));
            callUntilServedBy(second);

            network.silence();

            await().atMost(Duration.ofSeconds(90)).ignoreExceptions().untilAsserted(() -> {
                for (int i = 0; i < 10; i++) {
                    assertThat(first.one("hello")).isEqualTo("hello");
                }
            });
        }
    }

    @Test
    @Tag("extended")
    void aLongQuietCallSurvivesOnAServerThatRefusesFrequentPings() throws Exception {
        Server stock = NettyServerBuilder.forAddress(
                        new InetSocketAddress(InetAddress.getLoopbackAddress(), Loopback.freePort()))
                .addService(new CounterGrpc.CounterImplBase() {
                    @Override
                    public void one(Item item, StreamObserver<Item> answer) {
                        // Past the fourth ping, had they come every ten seconds.
                        CompletableFuture.delayedExecutor(45, TimeUnit.SECONDS).execute(() -> {
                            answer.onNext(item);
                            answer.onCompleted();
                        });
                    }
                })
                .build()
                .start();
        try {
            replicas.ports.add(stock.getPort());
            first.with("grpc.client.self.deadline", "5s").start();

            Item answer =
                    first.stubs.blocking.withDeadlineAfter(2, TimeUnit.MINUTES).one(CounterService.item("late"));

            assertThat(answer.getText()).isEqualTo("late");
        } finally {
            stock.shutdownNow();
        }
    }

    @Test
    void anUnknownPolicyAndTooShortAKeepaliveFailTheDeployment() {
        first.with("grpc.client.self.load-balancing", "random").with("grpc.client.self.keepalive", "1s");

        assertThatThrownBy(first::start).hasMessageContainingAll("use round_robin or pick_first", "use 10s or more");
    }
}
