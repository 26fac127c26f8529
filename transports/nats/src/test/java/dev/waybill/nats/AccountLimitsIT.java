package dev.waybill.nats;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.Consumers;
import dev.waybill.DeadLetters;
import dev.waybill.DrainSummary;
import dev.waybill.tck.app.Application;
import dev.waybill.tck.app.LogCapture;
import dev.waybill.tck.broker.NatsServer;
import io.nats.client.JetStreamManagement;
import io.nats.client.api.ConsumerConfiguration;
import io.nats.client.api.StreamConfiguration;
import io.nats.client.api.StreamInfo;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.logging.Level;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The limits that hosted plans set. */
class AccountLimitsIT {
    @RegisterExtension
    final Rig rig = new Rig();

    static String account(String limits) {
        return "no_auth_user: shop\naccounts { shop { users: [ { user: shop, password: secret } ], jetstream { "
                + limits + " } } }";
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            max_file: 256MB                              | max_file_store: 1GB
            max_file: 1GB, disk_max_stream_bytes: 3MB    | max_file_store: 1GB
            max_file: -1                                 | max_file_store: 400MB
            """)
    void streamsGetASizeWhereOneIsRequired(String account, String server) {
        assertEverythingWorks(
                rig.server(account("max_bytes_required: true, " + account), "jetstream { " + server + " }"));
    }

    @Test
    void theSizeCanBeChosen() {
        NatsServer server = rig.server(account("max_bytes_required: true, max_file: 256MB"));

        rig.start(rig.shop(server.url()).config("waybill.transport.stream-size-mib", 20));

        assertThat(Bare.<List<StreamInfo>>on(
                        server, nats -> nats.jetStreamManagement().getStreams()))
                .isNotEmpty()
                .allMatch(stream -> stream.getConfiguration().getMaxBytes() == 20 << 20);
    }

    @Test
    void consumersKeepToTheLimitsOnUnacknowledgedEventsAndOnPulls() {
        assertEverythingWorks(rig.server(
                account("max_ack_pending: 200"),
                "jetstream { limits { max_ack_pending: 500, max_request_batch: 20 } }"));
    }

    @Test
    void anAdoptedConsumersLimitsOnPullsAreKeptTo() {
        NatsServer server = rig.server();
        LogCapture log = rig.own(new LogCapture());
        Bare.on(server, nats -> {
            JetStreamManagement api = nats.jetStreamManagement();
            api.addStream(StreamConfiguration.builder()
                    .name("ORDERS")
                    .subjects(Shop.PAID)
                    .build());
            return api.createConsumer(
                    "ORDERS",
                    ConsumerConfiguration.builder()
                            .durable("shop")
                            .maxBatch(5)
                            .maxBytes(2000)
                            .maxExpires(Duration.ofMillis(50))
                            .build());
        });
        Shop shop = rig.start(rig.shop(server.url())
                        .config("waybill.queue.orders.paid.address", "ORDERS")
                        .config("waybill.queue.orders.paid.declare", false))
                .get(Shop.class);

        pay(shop, 500);

        Rig.eventually().until(() -> rig.seen.payments.get() == 500);
        assertThat(log.atLeast(Level.WARNING)).isEmpty();
    }

    @Test
    void aDrainThatWaitingRetriesHoldUpDoesNotClaimThatItIsEmpty() {
        NatsServer server = rig.server(account("max_ack_pending: 10"));
        Application shop = rig.start(rig.shop(server.url())
                .config("waybill.queue.autostart", false)
                .config("waybill.queue.retry-delay", "10m")
                .config("waybill.queue.max-retry-delay", "10m"));
        Consumers consumers = shop.get(Consumers.class);
        pay(shop.get(Shop.class), 100);
        assertThat(consumers.create().drainOnce()).isEqualTo(new DrainSummary(100, 0, 0, true));

        rig.seen.failing = true;
        pay(shop.get(Shop.class), 11);

        assertThat(consumers.create().drainOnce()).isEqualTo(new DrainSummary(10, 10, 0, false));
    }

    private void assertEverythingWorks(NatsServer server) {
        LogCapture log = rig.own(new LogCapture());
        Application application = rig.start(rig.shop(server.url()).config("waybill.queue.lease", "10m"));
        DeadLetters dead = application.get(DeadLetters.class);

        pay(application.get(Shop.class), 3000);
        Rig.eventually().until(() -> rig.seen.payments.get() == 3000);
        rig.seen.failing = true;
        IntStream.range(0, 30).forEach(i -> application.get(Shop.class).created("n" + i));
        Rig.eventually().until(() -> dead.list(Shop.CREATED, 100).letters().size() == 30);
        rig.seen.failing = false;
        assertThat(dead.replayAll(Shop.CREATED)).isEqualTo(30);

        rig.awaitEmptyStreams(server);
        assertThat(rig.seen.calls).hasSize(90);
        assertThat(log.atLeast(Level.WARNING)).noneMatch(line -> line.contains("NATS"));
    }

    private static void pay(Shop shop, int count) {
        IntStream.range(0, count)
                .mapToObj(i -> shop.paid("n" + i).toCompletableFuture())
                .toList()
                .forEach(CompletableFuture::join);
    }
}
