package dev.waybill.tck;

import static dev.waybill.tck.Patience.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.DeadLetters;
import dev.waybill.Reasons;
import dev.waybill.tck.RemoteReplica.Job;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What only separate processes can show: real crashes, and small heaps. */
interface ProcessTests {
    private static List<String> sorted(Stream<String> texts) {
        return texts.sorted().toList();
    }

    @Test
    default void twoProcessesDrainingOneQueueHandleEachEventOnce(Stage stage) {
        if (Refusals.ofDrains(stage)) {
            return;
        }
        Service service = stage.service("billing", Notes.Handler.class).manual().queues("prefetch", 100);
        List<RemoteReplica> both = List.of(service.startRemote(Job.DRAIN), service.startRemote(Job.DRAIN));
        both.forEach(replica -> replica.awaitSaid("started"));
        List<String> texts = Note.texts("n", 10_000);
        stage.client(Notes.class).sendAll(texts);

        both.forEach(replica -> replica.process().tell("go"));
        // Otherwise one could empty the queue before the other has been scheduled.
        both.forEach(
                replica -> replica.process().awaitReady(() -> !replica.handled().isEmpty()));
        both.forEach(replica -> replica.process().tell("go on"));

        both.forEach(replica -> replica.process().awaitSuccess());
        assertThat(sorted(both.stream().flatMap(replica -> replica.handled().stream())))
                .isEqualTo(sorted(texts.stream()));
        assertThat(both)
                .allMatch(replica ->
                        !replica.handled().isEmpty() && replica.said().contains("true"));
    }

    @Test
    default void aBlockedHandlerHoldsNoMoreThanMaxBuffered(Stage stage) {
        if (Refusals.ofQueueing(stage)) {
            return;
        }
        Service service = stage.service("billing", Notes.Handler.class).queues("max-buffered", "8MiB");
        Replica rival = service.manual().start();
        Notes notes = stage.client(Notes.class);
        String padding = " ".repeat(512 * 1024);
        // Twice the heap. The first forty go through quickly, which invites a wide window.
        IntStream.range(0, 256).forEach(i -> notes.send((i == 40 ? RemoteReplica.BLOCKING : "n" + i) + padding));

        RemoteReplica blocked = service.queues("autostart", true).startRemote(Job.SERVE);
        blocked.awaitSaid(RemoteReplica.BLOCKING);

        assertThat(rival.consumer().drainOnce(DrainTests.AMPLE).delivered()).isBetween(256L - 40 - 16, 256L - 41);
        assertThat(blocked.process().isAlive()).isTrue();
    }

    @Test
    @Tag("extended")
    default void anEventThatHaltsEveryProcessEndsAsACrashLoopAndItsNeighboursAreHandled(Stage stage) {
        if (!Refusals.ofQueueing(stage)) {
            checkCrashLoop(stage, stage.service("billing", Notes.Handler.class));
        }
    }

    @Test
    default void aKilledOwnersEventsComeFirstAndInOrderToTheReplicaThatStoodBy(Stage stage) {
        if (Refusals.ofOrder(stage)) {
            return;
        }
        Service service = Lines.service(stage).queues("concurrency", 4).queues("lease", "2s");
        RemoteReplica owner = service.startRemote(Job.SERVE);
        owner.awaitSaid("started");
        Lines lines = stage.client(Lines.class);
        List<String> followers = Note.texts(RemoteReplica.BLOCKING, 300);
        lines.send(RemoteReplica.BLOCKING);
        lines.send(followers.subList(0, 200));
        lines.send(Notes.MARKER);
        await().until(() -> owner.handled().contains(Notes.MARKER));
        Replica standby = service.queues("prefetch", 20).start();

        owner.process().close();
        lines.send(followers.subList(200, 300));

        assertThat(Lines.byKey(standby.awaitText(followers.get(299))).get(RemoteReplica.BLOCKING))
                .isEqualTo(Stream.concat(Stream.of(RemoteReplica.BLOCKING), followers.stream())
                        .toList());
        assertThat(standby.calls())
                .filteredOn(call -> followers.contains(call.text()))
                .allMatch(call -> call.attempt() == 1);
    }

    @Test
    @Tag("extended")
    default void anEventThatHaltsEveryOwnerEndsAsACrashLoopAndItsFollowersAreHandled(Stage stage) {
        if (!Refusals.ofOrder(stage)) {
            checkCrashLoop(stage, Lines.service(stage));
        }
    }

    private static void checkCrashLoop(Stage stage, Service service) {
        service.queues("max-attempts", 1).queues("concurrency", 4).queues("lease", "500ms");
        DeadLetters dead = service.manual().start().deadLetters();
        List<String> texts = new ArrayList<>(Note.texts("n", 60));
        texts.add(30, RemoteReplica.POISON);
        stage.client(Notes.class).sendAll(texts);
        service.queues("autostart", true);
        Set<String> handled = new HashSet<>();

        RemoteReplica last;
        int starts = 0;
        do {
            assertThat(++starts).as("starts").isLessThanOrEqualTo(22);
            RemoteReplica replica = service.startRemote(Job.SERVE);
            await().until(() -> {
                boolean alive = replica.process().isAlive();
                handled.addAll(replica.handled());
                return !alive || (handled.size() == texts.size() && dead.count(Notes.PATTERN) > 0);
            });
            last = replica;
        } while (!last.process().isAlive());

        assertThat(handled).containsExactlyInAnyOrderElementsOf(texts);
        assertThat(dead.list(Notes.PATTERN, 100).letters()).singleElement().satisfies(letter -> {
            assertThat(letter.reason()).isEqualTo(Reasons.CRASH_LOOP);
            assertThat(letter.bytes()).isEqualTo(Note.bytes(RemoteReplica.POISON));
        });
    }

    @Test
    @Tag("extended")
    default void aHundredThousandDeadLettersReplayInASmallHeap(Stage stage) {
        if (Refusals.ofDeadLetters(stage)) {
            return;
        }
        Service service = stage.service("billing", Notes.Handler.class).manual();
        service.start().stop();
        // More bytes than the heap has.
        String padding = " ".repeat(700);
        stage.client(Notes.class)
                .sendAll(Note.texts("n", 100_000).stream()
                        .map(text -> text + padding)
                        .toList());

        RemoteReplica replica = service.startRemote(Job.REJECT_AND_REPLAY);

        replica.process().awaitSuccess();
        assertThat(replica.said()).containsExactly("started", "100000", "100000", "0", "100000");
        assertThat(new HashSet<>(replica.handled()).size()).isEqualTo(100_000);
    }

    @Test
    default void messagesPastEachLimitAreKeptAndASmallHeapLivesOn(Stage stage) {
        if (Refusals.ofDeadLetters(stage)) {
            return;
        }
        Service service = stage.service("billing", Notes.Handler.class)
                .queues("max-message-size", "256KiB")
                .queues("max-buffered", "4MiB");
        DeadLetters dead = service.manual().start().deadLetters();
        Notes notes = stage.client(Notes.class);
        // More bytes than the heap has.
        IntStream.range(0, 160).forEach(i -> notes.send(" ".repeat(512 * 1024)));
        stage.publishForeign(Notes.PATTERN, Map.of(), ("{\"deep\":" + "[".repeat(200_000)).getBytes(UTF_8));
        stage.publishForeign(
                Notes.PATTERN,
                Note.texts("header-", 300).stream().collect(Collectors.toMap(name -> name, name -> "v")),
                Note.bytes("crowded"));
        notes.send(Notes.MARKER);

        RemoteReplica replica = service.queues("autostart", true).startRemote(Job.SERVE);

        replica.process()
                .awaitReady(() -> replica.handled().contains(Notes.MARKER) && dead.count(Notes.PATTERN) == 162);
        assertThat(replica.handled()).containsExactly(Notes.MARKER);
    }

    @Test
    default void consumptionResumesAfterOtherCodeHasFilledTheHeap(Stage stage) {
        Service service = stage.service("billing", Notes.Handler.class)
                .queues("lease", "2s")
                .queues("max-attempts", 100);
        RemoteReplica replica = service.startRemote(Job.SERVE_THROUGH_A_FULL_HEAP);
        replica.awaitSaid("started");
        Notes notes = stage.client(Notes.class);
        List<String> sent = new ArrayList<>();
        Runnable sendOne = () -> {
            sent.add("n" + sent.size());
            notes.send(sent.get(sent.size() - 1) + " ".repeat(20_000));
        };
        sendOne.run();
        await().until(() -> !replica.handled().isEmpty());

        replica.process().tell("fill");
        // A client that runs out of memory as it takes an answer leaves its caller to wait out a timeout of a minute.
        await().atMost(Patience.LIMIT.multipliedBy(2)).untilAsserted(() -> {
            sendOne.run();
            assertThat(replica.said()).as(replica.process()::output).contains("ready");
        });

        // A lossy transport may lose events until it has subscribed again, but then no more.
        await().untilAsserted(() -> {
            notes.send(Notes.MARKER);
            assertThat(replica.handled()).as(replica.process()::output).contains(Notes.MARKER);
        });
        if (stage.capabilities().redelivery()) {
            await().untilAsserted(() ->
                    assertThat(replica.handled()).as(replica.process()::output).containsAll(sent));
        }
    }

    @Test
    default void repliesLargerThanTheHeapTogetherAreAllDelivered(Stage stage) {
        if (Refusals.ofRequests(stage)) {
            return;
        }
        stage.service("desk", Downloads.Handler.class)
                .queues("max-buffered", "8MiB")
                .queues("concurrency", 4)
                .startRemote(Job.ANSWER)
                .awaitSaid("started");

        List<CompletionStage<Integer>> lengths = stage.client(Downloads.class).downloadAll(900);

        assertThat(lengths.stream().map(Patience::resultOf)).containsOnly(Downloads.REPLY_BYTES);
    }
}
