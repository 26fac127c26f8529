package dev.waybill.nats;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.tck.broker.Loopback;
import dev.waybill.tck.broker.NatsServer;
import io.nats.client.support.JsonParser;
import io.nats.client.support.JsonValueUtils;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Settled events cost the server nothing. */
@Tag("extended")
class FootprintIT {
    private static final int EVENTS = 1_000_000;
    private static final int ROUND = 10_000;
    private static final long MIB = 1 << 20;

    @RegisterExtension
    final Rig rig = new Rig();

    private final int monitor = Loopback.freePort();
    // The server removes emptied blocks when it syncs, by default every two minutes.
    private final NatsServer server =
            rig.server("http: \"" + Loopback.HOST + ":" + monitor + "\"", "jetstream { sync_interval: 2s }");

    @Test
    void storageAndMemoryReturnAfterAMillionEvents() throws IOException {
        Shop shop = rig.start(rig.shop(server.url())).get(Shop.class);
        long memoryBefore = reading("varz", "mem");
        String payload = "x".repeat(200);

        for (int sent = ROUND; sent <= EVENTS; sent += ROUND) {
            IntStream.range(0, ROUND)
                    .mapToObj(i -> shop.paid(payload).toCompletableFuture())
                    .toList()
                    .forEach(CompletableFuture::join);
        }

        Rig.eventually().until(() -> rig.seen.payments.get() >= EVENTS && reading("jsz", "messages") == 0);
        assertThat(rig.seen.payments).hasValue(EVENTS);
        assertThat(reading("jsz", "storage")).isZero();
        // The events took about 400 MiB. The server keeps its last block file, and Go returns memory at its leisure.
        Rig.eventually().untilAsserted(() -> assertThat(bytesOnDisk()).isLessThan(16 * MIB));
        Rig.eventually()
                .atMost(Duration.ofMinutes(5))
                .pollInterval(Duration.ofMillis(500))
                .untilAsserted(() -> assertThat(reading("varz", "mem")).isLessThan(memoryBefore + 64 * MIB));
    }

    private long reading(String page, String field) throws IOException {
        try (InputStream in = URI.create("http://" + Loopback.HOST + ":" + monitor + "/" + page)
                .toURL()
                .openStream()) {
            return JsonValueUtils.readLong(JsonParser.parse(in.readAllBytes()), field);
        }
    }

    private long bytesOnDisk() throws IOException {
        try (Stream<Path> files = Files.walk(server.directory())) {
            return files.mapToLong(file -> file.toFile().length()).sum();
        }
    }
}
