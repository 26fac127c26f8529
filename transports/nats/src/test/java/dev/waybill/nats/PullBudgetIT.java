package dev.waybill.nats;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.spi.Delivery;
import dev.waybill.spi.QueueSpec;
import dev.waybill.spi.Source;
import dev.waybill.tck.broker.NatsServer;
import dev.waybill.tck.broker.TcpProxy;
import dev.waybill.tck.stub.LossListener;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The server drops a client that has asked for more than it can queue. */
@Tag("extended")
class PullBudgetIT {
    @RegisterExtension
    final Rig rig = new Rig();

    /** With 80 queues, each event is larger than its queue's share. */
    @ParameterizedTest
    @CsvSource({"8, 40, 500000", "80, 2, 1000000"})
    void manyQueuesWithLargeBacklogsShareOneConnection(int queues, int events, int bytes) {
        NatsServer server = rig.server();
        TcpProxy proxy = rig.own(TcpProxy.to(server.port()));
        proxy.throttle();
        NatsClient client = Bare.client(proxy.port());
        JetStreamTransport transport = new JetStreamTransport(client, 1, 0, true);
        rig.own(() -> transport.close(Duration.ZERO));
        transport.open(new LossListener(new CompletableFuture<>()));
        List<Source> sources = new ArrayList<>();
        for (int i = 0; i < queues; i++) {
            QueueSpec queue = new QueueSpec(
                    "shop",
                    List.of("bulk.q" + i),
                    false,
                    null,
                    true,
                    new QueueSpec.Limits(1000, 64 << 20, Duration.ofMinutes(10), 2, null, null),
                    List.of());
            transport.declare(queue);
            Bare.on(server, nats -> {
                for (int n = 0; n < events; n++) {
                    nats.jetStream().publish(queue.pattern(), new byte[bytes]);
                }
                return queue;
            });
            sources.add(transport.source(queue));
        }

        List<CompletableFuture<List<Integer>>> reads = sources.stream()
                .map(source ->
                        CompletableFuture.supplyAsync(() -> attempts(source, events), task -> new Thread(task).start()))
                .toList();

        assertThat(reads)
                .allSatisfy(read ->
                        assertThat(read).succeedsWithin(Rig.PATIENCE).isEqualTo(Collections.nCopies(events, 1)));
        assertThat(server.output()).doesNotContain("Slow Consumer");
    }

    /** Reads all events twice, since the server treats redeliveries in its own way. */
    private static List<Integer> attempts(Source source, int events) {
        source.release(read(source, events));
        return read(source, events).stream().map(Delivery::attempt).toList();
    }

    private static List<Delivery> read(Source source, int events) {
        List<Delivery> read = new ArrayList<>();
        while (read.size() < events) {
            read.addAll(source.read(1000, Duration.ofSeconds(1)));
        }
        return read;
    }
}
