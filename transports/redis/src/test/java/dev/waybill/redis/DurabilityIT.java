package dev.waybill.redis;

import static dev.waybill.redis.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.Reasons;
import dev.waybill.Settlement;
import dev.waybill.TransportUnavailableException;
import dev.waybill.spi.QueueSpec;
import dev.waybill.spi.Settled;
import dev.waybill.spi.Source;
import dev.waybill.spi.Transport;
import dev.waybill.tck.broker.RedisServer;
import dev.waybill.tck.stub.Message;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.Jedis;

/** What is confirmed survives a kill of the server, whatever its disk does. */
@EnabledOnOs(value = OS.LINUX, disabledReason = "Only Linux lets a test fill or slow one process's disk")
class DurabilityIT {
    private static final QueueSpec QUEUE = Rig.queue(Rig.GROUP, Duration.ofMinutes(10), 1 << 20);
    private static final Settlement.Dead DEAD = new Settlement.Dead(Reasons.PERMANENT_FAILURE, "on purpose");

    @RegisterExtension
    final Rig rig = new Rig();

    @ParameterizedTest
    @ValueSource(strings = {"appendfsync everysec", "appendfsync no", "appendfsync always"})
    void anEventThatAFullDiskDidNotTakeIsNotConfirmed(String setting) {
        RedisServer server = rig.server(setting);
        Transport transport = declared(server);
        send(transport, "stored").awaitConfirm();

        server.setDiskFull(true);

        assertThat(send(transport, "unstored").awaitFailure()).isInstanceOf(TransportUnavailableException.class);
        server.restart();
        assertThat(server.cli("XRANGE", Rig.STREAM, "-", "+").lines())
                .contains("stored")
                .doesNotContain("unstored");
    }

    @Test
    void sendsWorkAgainOnceTheDiskHasRoom() {
        RedisServer server = rig.server("rename-command CONFIG \"\"");
        Shop shop = rig.shop(server.url(), "queue.orders.shipped.autostart", false);
        server.setDiskFull(true);
        assertThat(shop.orders().shipped("unsure"))
                .failsWithin(Rig.PATIENCE)
                .withThrowableThat()
                .withCauseInstanceOf(TransportUnavailableException.class);

        server.setDiskFull(false);

        eventually().until(() -> server.cli("INFO", "persistence").contains("aof_last_write_status:ok"));
        shop.assertDoesEverything();
    }

    @Test
    void anEventIsConfirmedOnlyOnceASlowDiskHasIt() throws IOException {
        RedisServer server = rig.own(new RedisServer());
        SlowDisk disk = new SlowDisk(server);
        server.start();
        Transport transport = declared(server);
        disk.stall();

        send(transport, "late").awaitConfirm();

        server.kill();
        disk.recover();
        server.start();
        assertThat(server.cli("XRANGE", Rig.STREAM, "-", "+")).contains("late");
    }

    @Test
    void aKillBeforeASlowDiskHasAnEventFailsItsSend() throws IOException {
        RedisServer server = rig.own(new RedisServer());
        SlowDisk disk = new SlowDisk(server);
        server.start();
        Transport transport = declared(server);
        disk.stall();

        Message event = send(transport, "buffered");
        server.kill();
        disk.recover();
        server.start();

        eventually().until(event.fate::isDone);
        // On a slow machine the two seconds may pass before the kill.
        boolean kept = server.cli("XRANGE", Rig.STREAM, "-", "+").contains("buffered");
        assertThat(kept || event.fate.isCompletedExceptionally())
                .as("kept or failed")
                .isTrue();
    }

    @Test
    void aCloseWaitsForASlowDisk() throws IOException {
        RedisServer server = rig.own(new RedisServer());
        SlowDisk disk = new SlowDisk(server);
        server.start();
        Transport transport = declared(server);
        disk.stall();

        Message event = send(transport, "last");
        transport.close(Rig.PATIENCE);

        event.awaitConfirm();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aCopyThatAFullDiskDidNotTakeIsReportedAndItsOriginalStays(boolean dead) {
        RedisServer server = rig.server();
        Transport transport = declared(server);
        Source source = transport.source(QUEUE);
        send(transport, "failing").awaitConfirm();
        Settled settled = new Settled(
                source.read(1, Rig.PATIENCE).get(0), dead ? DEAD : new Settlement.Retry(Duration.ofHours(1)));
        send(transport, "next").awaitConfirm();

        server.setDiskFull(true);

        assertThatThrownBy(() -> source.settle(List.of(settled)))
                .hasMessageContaining("cannot write its append-only file");
        server.restart();
        assertThat(rig.client(server).xpending(Rig.STREAM, Rig.GROUP).getTotal())
                .isOne();
    }

    @Test
    void aReplayThatAFullDiskDidNotTakeIsReportedAndItsDeadLetterStays() {
        RedisServer server = rig.server();
        Transport transport = declared(server);
        Source source = transport.source(QUEUE);
        send(transport, "failing").awaitConfirm();
        source.settle(List.of(new Settled(source.read(1, Rig.PATIENCE).get(0), DEAD)));

        server.setDiskFull(true);

        assertThatThrownBy(transport.deadLetters(QUEUE)::replayAll)
                .hasMessageContaining("cannot write its append-only file");
        server.restart();
        assertThat(server.cli("XLEN", Rig.STREAM + ":dead:billing")).isEqualTo("1");
    }

    @Test
    void eventsAreConfirmedAndKeptBesideBusyWritersAndRewritesThatSuspendSyncs() {
        RedisServer server = rig.server("no-appendfsync-on-rewrite yes", "auto-aof-rewrite-min-size 64kb");
        Transport transport = declared(server);
        AtomicBoolean done = new AtomicBoolean();
        List<CompletableFuture<Void>> writers = Stream.generate(() -> rig.client(server))
                .limit(3)
                .map(client -> CompletableFuture.runAsync(
                        () -> {
                            while (!done.get()) {
                                client.set("noise", "x".repeat(1000));
                            }
                        },
                        task -> new Thread(task).start()))
                .toList();
        Jedis bare = rig.client(server);

        long confirmed = 0;
        try {
            for (; rewrites(bare) < 4; confirmed++) {
                send(transport, "event").awaitConfirm();
            }
        } finally {
            done.set(true);
        }

        writers.forEach(CompletableFuture::join);
        server.restart();
        assertThat(rig.client(server).xlen(Rig.STREAM)).isPositive().isEqualTo(confirmed);
    }

    private Transport declared(RedisServer server) {
        Transport transport = rig.transport(server.port());
        transport.declare(QUEUE);
        return transport;
    }

    private static Message send(Transport transport, String text) {
        Message event = Message.event(Orders.CREATED, text);
        transport.send(List.of(event));
        return event;
    }

    private static long rewrites(Jedis bare) {
        return Long.parseLong(bare.info("persistence").replaceFirst("(?s).*aof_rewrites:(\\d+).*", "$1"));
    }
}
