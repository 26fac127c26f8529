package dev.waybill.rabbitmq;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP.BasicProperties;
import dev.waybill.MessageClient;
import dev.waybill.MessagePattern;
import dev.waybill.Settlement;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.QueueSpec;
import dev.waybill.spi.Source;
import dev.waybill.spi.Transport;
import dev.waybill.tck.app.Application;
import dev.waybill.tck.app.LogCapture;
import jakarta.enterprise.context.ApplicationScoped;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.logging.Level;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A redelivered request is never run, so a replica that stops must leave none to be redelivered. */
class CleanStopIT {
    @RegisterExtension
    final Rig rig = new Rig();

    private final String requests = rig.requestQueue().name();
    private final ExecutorService background = Executors.newCachedThreadPool();
    private final AtomicBoolean loaded = new AtomicBoolean(true);
    private final AtomicInteger sent = new AtomicInteger();

    @AfterEach
    void stopLoad() {
        loaded.set(false);
        background.shutdownNow();
    }

    @Test
    void rollingRestartsUnderLoadFailNoRequestAndRunEachOnce() {
        Runs runs = new Runs();
        Application.Builder server = rig.application(Desk.class).instance(Runs.class, runs);
        Deque<Application> replicas = new ArrayDeque<>(List.of(rig.start(server), rig.start(server)));
        Caller caller = rig.start(rig.application(Caller.class)
                        .config("waybill.consume", "")
                        .config("waybill.client.timeout", "60s"))
                .get(Caller.class);
        Queue<String> failures = new ConcurrentLinkedQueue<>();
        List<Future<?>> callers = Stream.<Future<?>>generate(() -> background.submit(() -> {
                    while (loaded.get()) {
                        try {
                            caller.echo(sent.getAndIncrement());
                        } catch (RuntimeException e) {
                            failures.add(e.toString());
                        }
                    }
                }))
                .limit(8)
                .toList();

        for (int restart = 0; restart < 12; restart++) {
            int before = sent.get();
            Rig.eventually().until(() -> sent.get() > before + 50);
            replicas.remove().close();
            replicas.add(rig.start(server));
        }
        loaded.set(false);

        assertThat(callers).allSatisfy(each -> assertThat(each).succeedsWithin(Rig.PATIENCE));
        assertThat(failures).isEmpty();
        assertThat(runs.numbers).hasSize(sent.get()).doesNotHaveDuplicates();
    }

    @Test
    void aStopWithCreditLeftReturnsNoRequestThatIsOnItsWay() {
        Transport transport = rig.open(rig.requestQueue());
        Future<?> load = background.submit(() -> {
            while (loaded.get()) {
                rig.bare.publish("", requests, Integer.toString(sent.getAndIncrement()));
            }
        });
        List<Delivery> all = new ArrayList<>();

        for (int stop = 0; stop < 20; stop++) {
            Source source = transport.source(rig.requestQueue());
            List<Delivery> read = Rig.read(source, 1);
            read.addAll(source.stopIntake());
            Rig.settle(source, read, Settlement.ACK);
            source.close();
            all.addAll(read);
        }
        loaded.set(false);
        assertThat(load).succeedsWithin(Rig.PATIENCE);
        all.addAll(Rig.drain(transport.source(rig.requestQueue()), 100));

        assertThat(all).extracting(Delivery::returns).containsOnly(0);
        assertThat(Rig.texts(all)).containsExactlyInAnyOrderElementsOf(Rig.numbers(0, sent.get()));
    }

    @Test
    void theLastAcknowledgementsReachAQueueThatIsSlowToApplyThem() throws Exception {
        Source source = rig.source(rig.requestQueue());
        rig.bare.fill(requests, 90);
        List<Delivery> read = Rig.read(source, 90);
        assertThat(source.stopIntake()).isEmpty();

        rig.server.ctl("eval", "sys:suspend('%2F_" + requests + "').");
        read.forEach(each -> Rig.settle(source, List.of(each), Settlement.ACK));
        source.close();
        rig.server.ctl("eval", "sys:resume('%2F_" + requests + "').");

        Rig.eventually()
                .until(() -> rig.bare.channel().queueDeclarePassive(requests).getConsumerCount() == 0);
        assertThat(rig.bare.channel().basicGet(requests, true)).isNull();
    }

    @Test
    void aRequestThatWasHeldAtACrashComesBackMarked() throws Exception {
        Transport crashing = rig.open(rig.requestQueue());
        Source source = crashing.source(rig.requestQueue());
        rig.bare.fill(requests, 1);
        Rig.read(source, 1);
        source.stopIntake();

        crashing.close(Duration.ZERO);

        assertThat(Rig.read(rig.source(rig.requestQueue()), 1).get(0).returns()).isPositive();
    }

    @Test
    void aSourceThatIsReadAgainAfterAStopHasItsWholeCredit() throws Exception {
        Source source = rig.source(rig.requestQueue());
        rig.bare.fill(requests, 1);
        List<Delivery> first = Rig.read(source, 1);
        assertThat(source.stopIntake()).isEmpty();
        Rig.settle(source, first, Settlement.ACK);

        rig.bare.fill(requests, 100);

        assertThat(Rig.texts(Rig.read(source, 100))).isEqualTo(Rig.numbers(0, 100));
    }

    @Test
    void aStopFillsItsCreditBesideAnOlderReplicaWhichSeesOnlyStrayReplies() throws Exception {
        Source source = rig.source(rig.requestQueue());
        Queue<BasicProperties> seen = consumeAsAnotherService(requests);
        assertThat(source.read(1, Duration.ofMillis(1))).isEmpty();

        try (LogCapture log = new LogCapture()) {
            assertThat(source.stopIntake()).isEmpty();
            assertThat(log.atLeast(Level.WARNING)).isEmpty();
        }

        Rig.eventually().until(() -> !seen.isEmpty());
        assertThat(seen).allMatch(each -> "waybill-reply".equals(each.getType()) && each.getReplyTo() == null);
    }

    @Test
    void theOtherConsumersOfAnAdoptedQueueGetNoFillers() throws Exception {
        String legacy = rig.group + "-legacy";
        Source source = rig.source(new QueueSpec(
                rig.group, List.of(rig.pattern), true, legacy, true, Rig.limits(100, 1 << 20), List.of()));
        Queue<BasicProperties> seen = consumeAsAnotherService(legacy);
        assertThat(source.read(1, Duration.ofMillis(1))).isEmpty();

        assertThat(source.stopIntake()).isEmpty();
        rig.bare.publish("", legacy, new BasicProperties.Builder().type("last").build(), new byte[0]);

        Rig.eventually()
                .untilAsserted(() ->
                        assertThat(seen).extracting(BasicProperties::getType).containsExactly("last"));
    }

    @Test
    void aStopUnderAnAlarmEndsAndSaysWhatItRisks() {
        Source source = rig.source(rig.requestQueue());
        assertThat(source.read(1, Duration.ofMillis(1))).isEmpty();
        rig.server.ctl("set_vm_memory_high_watermark", "0");
        try (LogCapture log = new LogCapture()) {
            Rig.eventually()
                    .until(() -> rig.server.ctl("list_connections", "state").contains("blocking"));

            assertThat(background.submit(source::stopIntake)).succeedsWithin(Rig.PATIENCE);

            assertThat(log.atLeast(Level.WARNING)).anyMatch(entry -> entry.contains("outcome-unknown"));
        } finally {
            rig.server.ctl("set_vm_memory_high_watermark", "0.4");
        }
    }

    private Queue<BasicProperties> consumeAsAnotherService(String queue) throws Exception {
        Queue<BasicProperties> seen = new ConcurrentLinkedQueue<>();
        rig.bare.channel().basicConsume(queue, true, (tag, message) -> seen.add(message.getProperties()), tag -> {});
        return seen;
    }

    static final class Runs {
        final Queue<Integer> numbers = new ConcurrentLinkedQueue<>();
    }

    @ApplicationScoped
    static class Desk {
        @MessagePattern("restart.echo")
        int echo(int number, Runs runs) {
            runs.numbers.add(number);
            return number;
        }
    }

    @MessageClient
    interface Caller {
        @MessagePattern("restart.echo")
        int echo(int number);
    }
}
