package dev.waybill.rabbitmq;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.rabbitmq.client.Channel;
import dev.waybill.DeadLetters;
import dev.waybill.EventPattern;
import dev.waybill.MessageBus;
import dev.waybill.RetryLater;
import dev.waybill.Settlement;
import dev.waybill.spi.ExclusiveSource;
import dev.waybill.spi.QueueSpec;
import dev.waybill.spi.Settled;
import dev.waybill.spi.Source;
import dev.waybill.spi.Transport;
import dev.waybill.tck.app.Application;
import dev.waybill.tck.broker.RabbitServer;
import jakarta.enterprise.context.ApplicationScoped;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What order, delays and broadcasts rely on in this broker. */
class OrderIT {
    @RegisterExtension
    final Rig rig = new Rig();

    private static ExclusiveSource own(Transport transport, QueueSpec queue) {
        ExclusiveSource source = Rig.eventually().until(() -> transport.tryOwn(queue, "test"), Objects::nonNull);
        source.limit(queue.prefetch());
        return source;
    }

    @Test
    void readersThatWereCutOffHalfWayLeaveTheReturnedMessagesInAnOrderThatCanBeRestored() throws Exception {
        QueueSpec queue = rig.queue();
        Transport transport = rig.open(queue);
        rig.bare.fill(rig.work, 300);

        for (int taken : List.of(200, 50, 170, 30)) {
            Channel channel = rig.connect().channel();
            CountDownLatch arrived = new CountDownLatch(taken);
            channel.basicQos(taken);
            channel.basicConsume(rig.work, false, (tag, message) -> arrived.countDown(), tag -> {});
            assertThat(arrived.await(1, TimeUnit.MINUTES)).isTrue();
            assertThat(transport.tryOwn(queue, "test")).isNull();
            channel.close();
            rig.bare.awaitReady(rig.work, 300);
        }

        for (int term = 0; term < 3; term++) {
            ExclusiveSource source = own(transport, queue);
            assertThat(Rig.texts(Rig.read(source, 100))).isEqualTo(Rig.numbers(0, 100));
            assertThat(transport.tryOwn(queue, "another")).isNull();
            source.close();
        }
        assertThat(Rig.texts(Rig.drain(own(transport, queue), 100))).isEqualTo(Rig.numbers(0, 300));
    }

    @Test
    void aSuccessorCanTellACrashFromACleanStop() throws IOException {
        QueueSpec queue = rig.queue();
        Transport crashing = rig.openFaulty(new Settings(rig.server.url()));
        crashing.declare(queue);
        Transport next = rig.open(queue);
        own(next, queue).close();

        assertThat(own(crashing, queue).followsCleanStop()).isTrue();
        rig.sockets.get(0).close();

        assertThat(own(next, queue).followsCleanStop()).isFalse();
    }

    @Test
    void aYearsDelayWaitsOnTheHighestRungWhichRetiringDeletes() {
        Transport transport = rig.open(rig.queue());
        Source source = transport.source(rig.queue());
        rig.bare.publish("", rig.work, "later");
        Duration year = Duration.ofDays(365);
        Instant due = Instant.now().plus(year);

        source.settle(List.of(new Settled(Rig.read(source, 1).get(0), new Settlement.Retry(year), 1, due, due, null)));

        rig.bare.awaitReady(rig.work + ":wait:8388608000", 1);
        source.close();
        transport.retire(rig.group, rig.pattern);
        assertThat(rig.queues()).isEmpty();
    }

    @Test
    void aListenersQueueEndsWithItsSource() {
        Source listener = rig.open().listen(rig.queue());
        assertThat(rig.queues()).singleElement().asString().contains(":live:");

        listener.close();

        Rig.eventually().until(() -> rig.queues().isEmpty());
    }

    @Test
    @Tag("extended")
    void aListenersQueueExpiresAfterItsConnection() {
        Transport transport = rig.open();
        transport.listen(rig.queue());
        assertThat(rig.queues()).singleElement().asString().contains(":live:");

        transport.close(Duration.ZERO);

        await().atMost(Duration.ofMinutes(2))
                .pollInterval(Duration.ofSeconds(5))
                .until(() -> rig.queues().isEmpty());
    }

    @ApplicationScoped
    static class Waiting {
        @EventPattern("waiting")
        void on(int number, Progress progress) {
            progress.runs.add(number);
            if (number == 0 && !progress.mayPass) {
                throw new RetryLater(Duration.ofMillis(300));
            }
        }
    }

    static class Progress {
        final List<Integer> runs = new CopyOnWriteArrayList<>();
        volatile boolean mayPass;
    }

    @Test
    @Tag("extended")
    void aWaitInPlaceOutlivesTheConsumerTimeout() {
        try (RabbitServer impatient = RabbitServer.started("consumer_timeout = 200")) {
            impatient.ctl("eval", "application:set_env(rabbit, channel_tick_interval, 100).");
            Progress progress = new Progress();
            try (Application application = rig.application(Waiting.class)
                    .instance(Progress.class, progress)
                    .config("waybill.transport.url", impatient.url())
                    .config("waybill.queue.ordered", true)
                    .start()) {
                IntStream.range(0, 50)
                        .forEach(number -> application.get(MessageBus.class).publish("waiting", number));

                // More returns than would make a crash loop.
                await().atMost(Duration.ofMinutes(3)).until(() -> progress.runs.size() > 40);
                progress.mayPass = true;

                Rig.eventually().until(() -> progress.runs.contains(49));
                assertThat(progress.runs.stream().distinct())
                        .containsExactlyElementsOf(
                                IntStream.range(0, 50).boxed().toList());
                assertThat(application.get(DeadLetters.class).count("waiting")).isZero();
            }
        }
    }
}
