package dev.waybill.tck;

import static dev.waybill.tck.Patience.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.waybill.DrainSummary;
import dev.waybill.EventPattern;
import dev.waybill.MessageContext;
import dev.waybill.OrderingKey;
import dev.waybill.QueueInfo;
import dev.waybill.Reasons;
import dev.waybill.RetryLater;
import dev.waybill.spi.Wire;
import jakarta.enterprise.context.ApplicationScoped;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** An event starts only after every earlier one of its key has been handled or has died. */
interface OrderTests {
    record Keyed(@OrderingKey long order, String text) {}

    @ApplicationScoped
    class KeyedHandler {
        @EventPattern(Notes.PATTERN)
        void on(MessageContext<Keyed> message, Journal journal) throws Exception {
            journal.handle(message);
        }
    }

    /** Records each note as its handler ends. */
    private static Script recordIn(Queue<String> ended) {
        return call -> ended.add(call.text());
    }

    private static void awaitInOrder(Queue<String> ended, List<String> sent) {
        await().until(() -> ended.size() >= sent.size());
        assertThat(Lines.byKey(List.copyOf(ended))).isEqualTo(Lines.byKey(sent));
    }

    @Test
    default void eachKeyKeepsItsOrderThroughRetriesWithTwoReplicas(Stage stage) {
        if (Refusals.ofOrder(stage)) {
            return;
        }
        Queue<String> ended = new ConcurrentLinkedQueue<>();
        Service service = Lines.service(stage)
                .queues("concurrency", 8)
                .retryDelay(Duration.ofMillis(5))
                .running(Script.failWhen(call -> call.text().endsWith("7") && call.attempt() == 1)
                        .then(recordIn(ended)));
        Replica owner = service.start();
        Replica standby = service.start();
        List<String> sent = Lines.mixed(20, 3000);

        stage.client(Lines.class).send(sent);

        awaitInOrder(ended, sent);
        assertThat(owner.calls()).allMatch(call -> Lines.keyOf(call.text()).equals(call.key()));
        assertThat(standby.calls()).isEmpty();
        assertThat(standby.application().isReady()).isTrue();
        standby.awaitState(Notes.PATTERN, QueueInfo.State.STANDING_BY);
    }

    @Test
    default void differentKeysRunTogetherEvenBehindALongLineOfOne(Stage stage) {
        if (Refusals.ofOrder(stage)) {
            return;
        }
        Gate gate = stage.gate();
        Replica replica = Lines.service(stage)
                .queues("concurrency", 3)
                .running(call -> gate.pass())
                .start();
        Lines lines = stage.client(Lines.class);

        lines.send(Note.texts("a", 300));
        lines.send("b0", "b1", "c0");

        replica.awaitCalls(3);
        assertThat(replica.texts()).containsExactlyInAnyOrder("a0", "b0", "c0");
    }

    @Test
    default void aFailingKeyHoldsUpOnlyItsFollowersUntilItIsADeadLetter(Stage stage) {
        if (Refusals.ofOrder(stage)) {
            return;
        }
        AtomicBoolean othersDone = new AtomicBoolean();
        Replica replica = Lines.service(stage)
                .running(call -> {
                    if (call.text().equals("a0")) {
                        throw othersDone.get()
                                ? new IllegalStateException("failing on purpose")
                                : new RetryLater(Duration.ofMillis(50));
                    }
                })
                .start();

        stage.client(Lines.class).send("a0", "a1", "a2", "b0", "b1");
        assertThat(replica.awaitText("b1")).doesNotContain("a1", "a2");
        othersDone.set(true);

        assertThat(Lines.byKey(replica.awaitText("a2")).get("a")).endsWith("a0", "a0", "a0", "a1", "a2");
        assertThat(replica.deadLetters().list(Notes.PATTERN, 10).letters())
                .singleElement()
                .satisfies(letter -> {
                    assertThat(letter.reason()).isEqualTo(Reasons.ATTEMPTS_EXHAUSTED);
                    assertThat(letter.attempts()).isEqualTo(3);
                    assertThat(letter.headers().header(Wire.KEY)).isEqualTo("a");
                });
        replica.deadLetters().replayAll(Notes.PATTERN);
        await().until(() -> replica.journal().deaths() == 2);
    }

    @Test
    default void cleanStopsHandOverInOrderAndRepeatNothing(Stage stage) {
        if (Refusals.ofOrder(stage)) {
            return;
        }
        Queue<String> ended = new ConcurrentLinkedQueue<>();
        Service service = Lines.service(stage)
                .queues("concurrency", 4)
                .running(Script.takes(Duration.ofMillis(2)).then(recordIn(ended)));
        Replica owner = service.start();
        Lines lines = stage.client(Lines.class);
        List<String> sent = Lines.mixed(3, 3000);
        Replica next = service.queues("prefetch", 40).start();
        lines.send(sent);

        // Owners with different windows leave a broker's returned messages in another order.
        for (int prefetch : List.of(500, 7, 100)) {
            Replica leaving = owner;
            await().until(() -> leaving.calls().size() >= 100 || ended.size() >= sent.size());
            leaving.stop();
            owner = next;
            next = service.queues("prefetch", prefetch).start();
        }

        awaitInOrder(ended, sent);
    }

    @Test
    default void anEventThatFailsUnderEveryOwnerStillDies(Stage stage) {
        if (Refusals.ofOrder(stage)) {
            return;
        }
        Service service = Lines.service(stage)
                .retryDelay(Duration.ofHours(1))
                .running(Script.failWhen(call -> call.text().equals("a0")));
        service.start().stop();
        stage.client(Lines.class).send("a0", "a1");

        for (int attempt = 1; attempt < Service.MAX_ATTEMPTS; attempt++) {
            Replica owner = service.start();
            await().until(() -> owner.journal().failures().size() == 1);
            owner.stop();
            assertThat(owner.calls()).extracting(Call::text, Call::attempt).containsExactly(tuple("a0", attempt));
        }
        Replica last = service.start();

        last.awaitText("a1");
        assertThat(last.calls()).extracting(Call::text, Call::attempt).containsExactly(tuple("a0", 3), tuple("a1", 1));
        last.awaitRejected(Notes.PATTERN, 1);
    }

    @Test
    default void orderSurvivesABrokerCrash(Stage stage) {
        if (Refusals.ofOrder(stage)) {
            return;
        }
        Gate gate = stage.gate();
        Queue<String> ended = new ConcurrentLinkedQueue<>();
        Service service = Lines.service(stage)
                .queues("concurrency", 3)
                .queues("lease", "3s")
                .running(recordIn(ended).after(gate));
        Replica owner = service.start();
        service.start();
        List<String> sent = Lines.mixed(2, 400);
        stage.client(Lines.class).send(sent);
        owner.awaitCalls(2);

        stage.killBroker();
        stage.awaitNoneConnected();
        stage.restartBroker();
        stage.awaitAllReady();
        gate.open();

        awaitInOrder(ended, sent);
    }

    @Test
    default void aPlainClientsEventsAreOrderedByTheirPayloadsKey(Stage stage) {
        if (Refusals.ofOrder(stage)) {
            return;
        }
        Gate gate = stage.gate();
        Replica replica = stage.service("billing", KeyedHandler.class)
                .queues("concurrency", 4)
                .running(call -> gate.pass())
                .start();

        for (String json : List.of("{\"order\":7}", "{\"order\":\"7\"}", "{broken", "{\"order\":8}")) {
            stage.publishForeign(Notes.PATTERN, Map.of(), json.getBytes(UTF_8));
        }

        assertThat(replica.awaitRejected(Notes.PATTERN, 1).get(0).body()).isEqualTo("{broken");
        assertThat(replica.awaitCalls(2)).extracting(Call::key).containsExactlyInAnyOrder("7", "8");
        gate.open();
        assertThat(replica.awaitCalls(3).get(2).key()).isEqualTo("7");
    }

    @Test
    default void turningOrderOnLosesNeitherTheBacklogNorAWaitingRetry(Stage stage) {
        if (Refusals.ofOrder(stage)) {
            return;
        }
        Service service = stage.service("billing", Notes.Handler.class)
                .retryDelay(Duration.ofSeconds(2))
                .running(Script.failWhen(call -> true));
        Replica unordered = service.start();
        Lines lines = stage.client(Lines.class);
        lines.send("r0");
        await().until(() -> !unordered.journal().failures().isEmpty());
        unordered.stop();
        List<String> backlog = Lines.mixed(2, 50);
        lines.send(backlog);

        Queue<String> ended = new ConcurrentLinkedQueue<>();
        service.queues("ordered", true)
                .queues("concurrency", 4)
                .running(recordIn(ended))
                .start();

        awaitInOrder(ended, Stream.concat(backlog.stream(), Stream.of("r0")).toList());
    }

    @Test
    default void aDrainKeepsTheOrderAndLeavesAQueueThatHasAnOwner(Stage stage) {
        if (Refusals.ofOrder(stage)) {
            return;
        }
        Service service = Lines.service(stage)
                .manual()
                .queues("concurrency", 4)
                .retryDelay(Duration.ofHours(1))
                .running(Script.failWhen(call -> call.text().equals("a5")));
        Replica replica = service.start();
        List<String> sent = Lines.mixed(2, 200);
        stage.client(Lines.class).send(sent);

        DrainSummary summary = replica.consumer().drainOnce(DrainTests.AMPLE);

        assertThat(Lines.byKey(replica.texts())).isEqualTo(Map.of("a", Note.texts("a", 6), "b", Note.texts("b", 100)));
        assertThat(summary.retried()).isEqualTo(1);
        Replica owner = service.queues("autostart", true).start();
        owner.awaitText("a5");
        assertThat(replica.consumer().drainOnce(DrainTests.AMPLE))
                .extracting(DrainSummary::delivered, DrainSummary::empty)
                .containsExactly(0L, false);
    }

    @Test
    default void orderedQueuesSpreadOverTheReplicas(Stage stage) {
        if (Refusals.ofOrder(stage)) {
            return;
        }
        Service service = stage.service("billing", Notes.Handler.class, TopicTests.OnTopic.class)
                .queues("ordered", true);
        List<Replica> both = List.of(service.start(), service.start());

        await().untilAsserted(() -> assertThat(both)
                .allSatisfy(replica -> assertThat(replica.queues().list())
                        .extracting(QueueInfo::state)
                        .containsOnlyOnce(QueueInfo.State.RUNNING)));
    }
}
