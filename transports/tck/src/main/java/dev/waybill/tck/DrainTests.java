package dev.waybill.tck;

import static dev.waybill.tck.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.DrainSummary;
import dev.waybill.EventConsumer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

/** Handles read a queue only when told, and a pass takes what is due and no more. */
interface DrainTests {
    Duration AMPLE = Duration.ofHours(1);

    @Test
    default void aDrainHandlesTheBacklogInOrderAndNeverWaitsOutItsBudget(Stage stage) {
        if (Refusals.ofDrains(stage)) {
            return;
        }
        Replica replica = stage.service("billing", Notes.Handler.class).manual().start();
        EventConsumer consumer = replica.consumer();
        assertThat(consumer.drainOnce(AMPLE)).isEqualTo(new DrainSummary(0, 0, 0, true));
        List<String> texts = Note.texts("n", 500);
        stage.client(Notes.class).sendAll(texts);
        assertThat(replica.calls()).isEmpty();

        assertThat(consumer.drainOnce(AMPLE)).isEqualTo(new DrainSummary(500, 0, 0, true));

        assertThat(replica.texts()).isEqualTo(texts);
        assertThat(consumer.drainOnce(AMPLE)).isEqualTo(new DrainSummary(0, 0, 0, true));
    }

    @Test
    default void aFailedEventReturnsInALaterPassWithItsAttemptRaised(Stage stage) {
        if (Refusals.ofDrains(stage)) {
            return;
        }
        Replica replica = stage.service("billing", Notes.Handler.class)
                .manual()
                .retryDelay(Duration.ofSeconds(3))
                .running(Script.rejectWhen(call -> call.text().equals("bad"))
                        .then(Script.failWhen(call -> call.attempt() == 1)))
                .start();
        stage.client(Notes.class).sendAll(List.of("bad", "late"));
        EventConsumer consumer = replica.consumer();

        assertThat(consumer.drainOnce(AMPLE)).isEqualTo(new DrainSummary(2, 1, 1, true));

        await().until(() -> consumer.drainOnce(AMPLE).delivered() == 1);
        assertThat(replica.calls()).extracting(Call::attempt).containsExactly(1, 1, 2);
    }

    @Test
    default void aSpentBudgetLeavesTheRestForTheNextPass(Stage stage) {
        if (Refusals.ofDrains(stage)) {
            return;
        }
        Duration budget = Duration.ofSeconds(2);
        Replica replica = stage.service("billing", Notes.Handler.class)
                .manual()
                .running(Script.takes(budget).onlyFor("n40"))
                .start();
        List<String> texts = Note.texts("n", 100);
        stage.client(Notes.class).sendAll(texts);
        EventConsumer consumer = replica.consumer();

        DrainSummary first = consumer.drainOnce(budget);

        assertThat(first.empty()).isFalse();
        assertThat(first.delivered()).isEqualTo(replica.calls().size()).isLessThanOrEqualTo(41);
        assertThat(consumer.drainOnce(AMPLE)).isEqualTo(new DrainSummary(100 - first.delivered(), 0, 0, true));
        assertThat(replica.texts()).isEqualTo(texts);
        assertThat(replica.calls()).extracting(Call::attempt).containsOnly(1);
    }

    @Test
    default void aStopReleasesUnstartedEventsWhileAHandlerStillRuns(Stage stage) {
        if (Refusals.ofDrains(stage)) {
            return;
        }
        Gate gate = stage.gate();
        // Longer than the test waits, so that only a release can bring them back.
        Service service = stage.service("billing", Notes.Handler.class).manual().queues("lease", "10m");
        Replica first =
                service.running(Script.SUCCEED.after(gate).onlyFor("n40")).start();
        Replica second = service.running(Script.SUCCEED).start();
        List<String> texts = Note.texts("n", 100);
        stage.client(Notes.class).sendAll(texts);
        EventConsumer consumer = first.consumer();
        consumer.start();
        first.awaitText("n40");

        CompletableFuture<Void> stop = Patience.inBackground(consumer::stop);
        second.consumer().start();

        assertThat(second.awaitCalls(59)).extracting(Call::attempt).containsOnly(1);
        assertThat(stop).isNotDone();
        gate.open();
        Patience.resultOf(stop);
        assertThat(first.texts()).isEqualTo(texts.subList(0, 41));
        assertThat(second.texts()).containsExactlyInAnyOrderElementsOf(texts.subList(41, 100));
    }

    @Test
    default void overlappingPassesHandleEachEventOnce(Stage stage) {
        if (Refusals.ofDrains(stage)) {
            return;
        }
        Service service = stage.service("billing", Notes.Handler.class).manual().queues("concurrency", 4);
        List<Replica> replicas = List.of(service.start(), service.start());
        List<String> texts = Note.texts("n", 2000);
        stage.client(Notes.class).sendAll(texts);

        replicas.stream()
                .map(replica -> Patience.inBackground(() -> replica.consumer().drainOnce(AMPLE)))
                .toList()
                .forEach(Patience::resultOf);

        assertThat(replicas.stream()
                        .flatMap(replica -> replica.texts().stream())
                        .sorted())
                .containsExactlyElementsOf(texts.stream().sorted().toList());
    }

    @Test
    default void eventsThatOutlastTheirLeaseStillRunOnce(Stage stage) {
        if (Refusals.ofQueueing(stage)) {
            return;
        }
        Service service = stage.service("billing", Notes.Handler.class)
                .queues("lease", "2s")
                .queues("concurrency", 2)
                .running(Script.takes(Duration.ofSeconds(5)));
        List<Replica> replicas = List.of(service.start(), service.start());
        List<String> texts = Note.texts("n", 3);
        Supplier<List<Call>> calls = () ->
                replicas.stream().flatMap(replica -> replica.calls().stream()).toList();

        stage.client(Notes.class).sendAll(texts);

        // One of the four slots stays free, and would take any event whose lease lapsed.
        await().until(() -> replicas.stream()
                        .mapToInt(replica -> replica.journal().finished())
                        .sum()
                >= 3);
        replicas.forEach(Replica::stop);
        assertThat(calls.get()).extracting(Call::text).containsExactlyInAnyOrderElementsOf(texts);
        assertThat(service.manual().start().consumer().drainOnce(AMPLE).delivered())
                .isZero();
    }
}
