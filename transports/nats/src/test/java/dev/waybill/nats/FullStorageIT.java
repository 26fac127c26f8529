package dev.waybill.nats;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.Consumers;
import dev.waybill.DeadLetter;
import dev.waybill.DeadLetters;
import dev.waybill.tck.app.Application;
import dev.waybill.tck.app.LogCapture;
import dev.waybill.tck.broker.NatsServer;
import io.nats.client.JetStreamApiException;
import io.nats.client.api.StreamConfiguration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Consumers go on when JetStream has no room, since only they can make some. */
class FullStorageIT {
    private static final int EVENTS = 2000;

    @RegisterExtension
    final Rig rig = new Rig();

    static Stream<String> limits() {
        return Stream.of("jetstream { max_file_store: 4MB }", AccountLimitsIT.account("max_file: 4MB"));
    }

    @ParameterizedTest
    @MethodSource("limits")
    void aBacklogInWhichSomeEventsFailOnceIsConsumed(String limit) {
        NatsServer server = rig.server(limit);
        Application shop = startWithBacklog(server);
        Set<Integer> attempts = ConcurrentHashMap.newKeySet();
        rig.seen.failsFor = message -> {
            attempts.add(message.attempt());
            return message.payload().endsWith("0") && message.attempt() == 1;
        };

        shop.get(Consumers.class).create().start();

        Rig.eventually().until(() -> rig.seen.payments.get() >= EVENTS);
        assertThat(rig.seen.paid).hasSize(EVENTS).doesNotHaveDuplicates();
        assertThat(attempts).containsOnly(1, 2);
    }

    @ParameterizedTest
    @MethodSource("limits")
    void aDeadLetterWaitsForRoomAndHoldsUpNothing(String limit) {
        NatsServer server = rig.server(limit);
        Application shop = startWithBacklog(server);
        rig.seen.failsFor = message -> message.payload().endsWith("00");

        shop.get(Consumers.class).create().start();
        Rig.eventually().until(() -> rig.seen.payments.get() == EVENTS - EVENTS / 100);
        DeadLetters dead = shop.get(DeadLetters.class);
        assertThat(dead.count(Shop.PAID)).isZero();
        Bare.on(server, nats -> nats.jetStreamManagement().deleteStream("FILLER"));

        Rig.eventually().until(() -> dead.count(Shop.PAID) == EVENTS / 100);
        assertThat(dead.list(Shop.PAID, 100).letters())
                .extracting(DeadLetter::attempts)
                .containsOnly(2);
    }

    /** Another group keeps the events in their stream, so the storage stays full. A stall would outlast the test. */
    private Application startWithBacklog(NatsServer server) {
        rig.own(new LogCapture()).mute();
        rig.start(rig.shop(server.url()).config("waybill.group", "stopped")).close();
        Application shop = rig.start(
                rig.shop(server.url()).config("waybill.queue.autostart", false).config("waybill.queue.lease", "10m"));
        IntStream.rangeClosed(1, EVENTS)
                .mapToObj(i -> shop.get(Shop.class).paid("n" + i).toCompletableFuture())
                .toList()
                .forEach(CompletableFuture::join);
        Bare.on(server, nats -> {
            nats.jetStreamManagement()
                    .addStream(StreamConfiguration.builder()
                            .name("FILLER")
                            .subjects("filler")
                            .build());
            for (int size : List.of(100_000, 1000, 1)) {
                assertThatThrownBy(() -> {
                            while (true) {
                                nats.jetStream().publish("filler", new byte[size]);
                            }
                        })
                        .isInstanceOf(JetStreamApiException.class);
            }
            return server;
        });
        return shop;
    }
}
