package dev.waybill.rabbitmq;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP.BasicProperties;
import dev.waybill.Settlement;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.QueueSpec;
import dev.waybill.spi.Source;
import dev.waybill.spi.Transport;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SourceIT {
    @RegisterExtension
    final Rig rig = new Rig();

    @Test
    void aSlowHeadHoldsBackNoAckAndIsNotAcknowledged() throws Exception {
        Source source = filled(rig.queue(), 1000);
        Rig.read(source, 1);

        for (int i = 0; i < 111; i++) {
            Rig.settle(source, Rig.read(source, 9), Settlement.ACK);
        }
        source.close();

        rig.bare.awaitReady(rig.work, 1);
        assertThat(rig.bare.take(rig.work).getBody()).asString(UTF_8).isEqualTo("0");
    }

    @Test
    void resizingUnderLoadKeepsTheOrderAndReturnsNothing() throws Exception {
        Source source = filled(rig.queue(), 3000);
        List<Delivery> all = new ArrayList<>();
        int[] windows = {1, 4, 16, 100, 2, 64};

        for (int step = 0; all.size() < 3000; step++) {
            source.limit(windows[step / 5 % windows.length]);
            List<Delivery> read = source.read(100, Rig.PATIENCE);
            assertThat(read).isNotEmpty();
            Rig.settle(source, read, Settlement.ACK);
            all.addAll(read);
        }

        assertThat(Rig.texts(all)).isEqualTo(Rig.numbers(0, 3000));
        assertThat(all).allMatch(delivery -> delivery.returns() == 0);
    }

    @Test
    void resizingNeverReturnsARequestThatIsJustArriving() throws Exception {
        Source source = rig.source(rig.requestQueue());
        List<Delivery> all = new ArrayList<>();

        for (int step = 0; all.size() < 600; step++) {
            if (step < 600) {
                rig.bare.channel().basicPublish(rig.exchange, rig.pattern, null, new byte[0]);
            }
            source.limit(1 + step * 7 % 40);
            List<Delivery> read = source.read(100, Duration.ofMillis(1));
            Rig.settle(source, read, Settlement.ACK);
            all.addAll(read);
        }

        assertThat(all).hasSize(600).allMatch(delivery -> delivery.returns() == 0);
    }

    @Test
    void whatEarlierConsumersHoldCountsAgainstThePrefetch() throws Exception {
        Source source = filled(rig.queue(), 300);
        source.limit(60);
        List<Delivery> held = Rig.read(source, 60);

        source.limit(100);
        held.addAll(Rig.read(source, 40));
        assertThat(source.read(1, Duration.ofMillis(300))).isEmpty();
        rig.bare.awaitReady(rig.work, 200);

        Rig.settle(source, held, Settlement.ACK);
        assertThat(Rig.texts(Rig.read(source, 100))).isEqualTo(Rig.numbers(100, 200));
    }

    @Test
    void thePushStopsOnceTheBufferPassesItsBytes() throws Exception {
        Source source = rig.source(rig.queue(Rig.limits(100, 25_000)));
        assertThat(source.read(1, Duration.ofMillis(1))).isEmpty();

        for (int i = 0; i < 3; i++) {
            rig.bare.publish("", rig.work, "x".repeat(10_000));
        }
        Rig.eventually()
                .until(() -> !rig.server
                        .ctl("list_consumers", "queue_name", "active")
                        .contains(rig.work + "\ttrue"));
        rig.bare.fill(rig.work, 5);

        rig.bare.awaitReady(rig.work, 5);
        Rig.settle(source, Rig.read(source, 3), Settlement.ACK);
        assertThat(Rig.texts(Rig.read(source, 2))).isEqualTo(Rig.numbers(0, 2));
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 200})
    void largeMessagesAfterSmallOnesAreReadWithinTheBytesInOrderAndOnce(int waitMillis) throws Exception {
        Source source = filled(rig.queue(Rig.limits(100, 25_000)), 1);
        List<String> sent = new ArrayList<>(List.of("0"));
        for (int i = 1; i < 40; i++) {
            sent.add(i + "x".repeat(10_000));
            rig.bare.channel().basicPublish("", rig.work, null, sent.get(i).getBytes(UTF_8));
        }
        rig.bare.awaitReady(rig.work, 40);
        List<Delivery> all = new ArrayList<>(source.read(waitMillis == 0 ? 100 : 1, Duration.ofMillis(waitMillis)));
        rig.bare.awaitReady(rig.work, 0);
        assertThat(all).hasSizeLessThanOrEqualTo(4);

        Rig.eventually().until(() -> {
            List<Delivery> read = source.read(100, Duration.ofMillis(waitMillis));
            assertThat(read).hasSizeLessThanOrEqualTo(4);
            all.addAll(read);
            return all.size() >= 40;
        });

        assertThat(Rig.texts(all)).isEqualTo(sent);
        assertThat(all).allMatch(delivery -> delivery.returns() == 0);
    }

    @Test
    void aZeroWaitFetchesNothingAheadAndEndsOnAnEmptyQueue() throws Exception {
        Source source = filled(rig.queue(), 70);

        List<Delivery> first = source.read(50, Duration.ZERO);
        assertThat(Rig.texts(first)).isEqualTo(Rig.numbers(0, 50));
        Rig.settle(source, first, Settlement.ACK);
        rig.bare.awaitReady(rig.work, 20);

        assertThat(Rig.texts(source.read(50, Duration.ZERO))).isEqualTo(Rig.numbers(50, 70));
        assertThat(source.read(50, Duration.ZERO)).isEmpty();
    }

    @Test
    void releasedMessagesGoBackToTheHeadWithTheirAttempt() throws Exception {
        Source source = filled(rig.queue(), 30);
        source.limit(10);
        List<Delivery> unstarted = Rig.read(source, 1);
        unstarted.addAll(source.stopIntake());

        source.release(unstarted);

        rig.bare.awaitReady(rig.work, 30);
        List<Delivery> again = source.read(30, Duration.ZERO);
        assertThat(Rig.texts(again)).isEqualTo(Rig.numbers(0, 30));
        assertThat(again).allMatch(delivery -> delivery.attempt() == 1);
    }

    @Test
    void aSendersOwnDeliveryCountIsNotBelieved() {
        Source source = rig.source(rig.queue());

        rig.bare.publish(
                "",
                rig.work,
                new BasicProperties.Builder()
                        .headers(Map.of("x-delivery-count", 99))
                        .build(),
                new byte[0]);

        assertThat(Rig.read(source, 1).get(0).returns()).isZero();
    }

    @Test
    @EnabledOnOs(value = OS.LINUX, disabledReason = "It finds the nameless file through /proc")
    void aSourceThatClosesAfterItsTransportLeavesNoFileOpen() throws Exception {
        List<String> others = openSpools();
        QueueSpec queue = rig.queue(Rig.limits(100, 25_000));
        Transport transport = rig.open(queue);
        Source source = transport.source(queue);
        for (int i = 0; i < 20; i++) {
            rig.bare.publish("", rig.work, "x".repeat(10_000));
        }
        Rig.read(source, 1);
        Rig.eventually().until(() -> !others.containsAll(openSpools()));

        transport.close(Duration.ZERO);
        source.close();

        assertThat(others).containsAll(openSpools());
    }

    private static List<String> openSpools() throws IOException {
        try (Stream<Path> descriptors = Files.list(Path.of("/proc/self/fd"))) {
            return descriptors
                    .map(SourceIT::target)
                    .filter(name -> name.contains(".spool"))
                    .toList();
        }
    }

    private static String target(Path descriptor) {
        try {
            return Files.readSymbolicLink(descriptor).toString();
        } catch (IOException closedMeanwhile) {
            return "";
        }
    }

    private Source filled(QueueSpec queue, int count) throws Exception {
        Source source = rig.source(queue);
        rig.bare.fill(rig.work, count);
        return source;
    }
}
