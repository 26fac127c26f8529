package dev.waybill.tck;

import static dev.waybill.tck.Notes.PATTERN;
import static dev.waybill.tck.Patience.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.DeadLetter;
import dev.waybill.DeadLetterPage;
import dev.waybill.DeadLetters;
import dev.waybill.DrainSummary;
import dev.waybill.TransportUnavailableException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What an operator does with dead letters and queues. */
interface AdministrationTests {
    /** A replica that reads only when told, with these notes as its dead letters. Later calls succeed. */
    private static Replica withDeadLetters(Stage stage, Service service, List<String> texts) {
        AtomicBoolean broken = new AtomicBoolean(true);
        Replica replica = service.manual()
                .running(Script.rejectWhen(call -> broken.get()))
                .start();
        stage.client(Notes.class).sendAll(texts);
        assertThat(replica.consumer().drainOnce(DrainTests.AMPLE).deadLettered())
                .isEqualTo(texts.size());
        broken.set(false);
        return replica;
    }

    private static Replica withDeadLetters(Stage stage, List<String> texts) {
        return withDeadLetters(stage, stage.service("billing", Notes.Handler.class), texts);
    }

    private static List<String> bodies(List<DeadLetter> letters) {
        return letters.stream().map(letter -> new String(letter.bytes(), UTF_8)).toList();
    }

    @Test
    default void pagesCoverAllDeadLettersOldestFirstHoweverOftenTheyAreListed(Stage stage) {
        if (Refusals.ofDeadLetters(stage)) {
            return;
        }
        List<String> texts = Note.texts("n", 25);
        DeadLetters dead = withDeadLetters(stage, texts).deadLetters();
        Set<List<String>> keys = new HashSet<>();

        // More listings than a broker's default delivery limit allows returns.
        for (int round = 0; round < 8; round++) {
            DeadLetterPage first = dead.list(PATTERN, 10);
            DeadLetterPage second = dead.list(PATTERN, requireNonNull(first.next()), 10);
            DeadLetterPage third = dead.list(PATTERN, requireNonNull(second.next()), 10);
            List<DeadLetter> all = Stream.of(first, second, third)
                    .flatMap(page -> page.letters().stream())
                    .toList();
            assertThat(third.next()).isNull();
            assertThat(bodies(all)).isEqualTo(texts.stream().map(Note::json).toList());
            keys.add(all.stream().map(DeadLetter::key).distinct().toList());
        }

        assertThat(keys).singleElement().matches(distinct -> distinct.size() == 25);
        assertThat(dead.count(PATTERN)).isEqualTo(25);
        assertThatThrownBy(() -> dead.list(PATTERN, "no cursor", 10)).isInstanceOf(IllegalArgumentException.class);
    }

    @Test
    default void aPageEndsEarlyAtMaxBuffered(Stage stage) {
        if (Refusals.ofDeadLetters(stage)) {
            return;
        }
        Service service = stage.service("billing", Notes.Handler.class).queues("max-buffered", "250KiB");

        DeadLetterPage page = withDeadLetters(stage, service, Note.texts("x".repeat(100_000), 10))
                .deadLetters()
                .list(PATTERN, 10);

        assertThat(page.letters().size()).isBetween(2, 3);
        assertThat(page.next()).isNotNull();
    }

    @Test
    default void oneDeadLetterCanBeReplayedOrDeleted(Stage stage) {
        if (Refusals.ofDeadLetters(stage)) {
            return;
        }
        Replica replica = withDeadLetters(stage, List.of("a", "b", "c", "d"));
        DeadLetters dead = replica.deadLetters();
        List<DeadLetter> letters = dead.list(PATTERN, 10).letters();

        assertThat(dead.replay(PATTERN, letters.get(1).key())).isTrue();
        assertThat(dead.delete(PATTERN, letters.get(2).key())).isTrue();

        for (String gone : List.of(letters.get(1).key(), letters.get(2).key(), "", "' or 1=1 *")) {
            assertThat(dead.replay(PATTERN, gone)).isFalse();
            assertThat(dead.delete(PATTERN, gone)).isFalse();
        }
        assertThat(bodies(dead.list(PATTERN, 10).letters())).containsExactly(Note.json("a"), Note.json("d"));
        assertThat(replica.consumer().drainOnce()).isEqualTo(new DrainSummary(1, 0, 0, true));
        Call replayed = replica.calls().get(4);
        assertThat(replayed.id()).isEqualTo(letters.get(1).id());
        assertThat(replayed.attempt()).isEqualTo(1);
        assertThat(dead.deleteAll(PATTERN)).isEqualTo(2);
        assertThat(dead.count(PATTERN)).isZero();
    }

    @Test
    default void aReplayEndsAlthoughItsEventsDieAgain(Stage stage) {
        if (Refusals.ofDeadLetters(stage)) {
            return;
        }
        Replica replica = stage.service("billing", Notes.Handler.class)
                .queues("rollout-window", "0s")
                .start();
        Note.texts("n", 50).stream().map(Note::new).forEach(stage.client(Notes.class)::publishV2);
        replica.awaitRejected(PATTERN, 50);

        assertThat(replica.deadLetters().replayAll(PATTERN)).isEqualTo(50);

        await().until(() -> replica.journal().deaths() == 100);
        assertThat(replica.deadLetters().count(PATTERN)).isEqualTo(50);
    }

    @Test
    default void anInterruptedReplayLosesNothing(Stage stage) throws InterruptedException {
        if (Refusals.ofDeadLetters(stage)) {
            return;
        }
        List<String> texts = Note.texts("n", 3000);
        stage.log().mute();
        Replica replica = withDeadLetters(stage, texts);
        Thread replay = new Thread(new FutureTask<>(() -> replica.deadLetters().replayAll(PATTERN)));
        replica.consumer().start();
        replay.start();
        replica.awaitCalls(3001);

        replay.interrupt();
        replay.join();

        await().until(() -> replica.deadLetters().replayAll(PATTERN) == 0
                && replica.texts().stream().skip(3000).distinct().count() == 3000);
    }

    @Test
    default void aRetiredQueueTakesNoMoreEventsAndLeavesOtherGroupsAlone(Stage stage) {
        if (Refusals.ofDeadLetters(stage)) {
            return;
        }
        Service old = stage.service("old", Notes.Handler.class);
        Replica staying = stage.service("staying", Notes.Handler.class).manual().start();
        withDeadLetters(stage, old, List.of("dead")).stop();
        Notes notes = stage.client(Notes.class);
        notes.send("queued");

        staying.deadLetters().retire(old.group(), PATTERN);
        staying.deadLetters().retire("never-there", PATTERN);

        notes.send("after");
        staying.consumer().drainOnce();
        assertThat(staying.texts()).containsExactly("dead", "queued", "after");
        Replica reborn = old.start();
        assertThat(reborn.consumer().drainOnce().delivered()).isZero();
        assertThat(reborn.deadLetters().count(PATTERN)).isZero();
    }

    @Test
    default void aFullQueueRefusesPublishesAndEvictsNothing(Stage stage) {
        if (Refusals.ofQueueing(stage)) {
            return;
        }
        Replica replica = stage.service("billing", Notes.Handler.class)
                .manual()
                .queues("max-length", 10)
                .start();
        Notes notes = stage.client(Notes.class);
        List<String> accepted = new ArrayList<>();

        assertThatThrownBy(() -> Note.texts("n", 20).forEach(text -> {
                    notes.send(text);
                    accepted.add(text);
                }))
                .isInstanceOf(TransportUnavailableException.class);

        // A broker may notice a little late, and may keep the one that it refused.
        assertThat(accepted.size()).isBetween(10, 12);
        replica.consumer().drainOnce();
        assertThat(replica.texts()).startsWith(accepted.toArray(String[]::new));
        await().ignoreException(TransportUnavailableException.class).untilAsserted(() -> notes.send("room again"));
    }

    @Test
    default void deadLettersGoWhenTheirRetentionEnds(Stage stage) {
        if (Refusals.ofDeadLetters(stage)) {
            return;
        }
        Duration retention = Duration.ofSeconds(3);
        Service service = stage.service("billing", Notes.Handler.class).queues("dead-letter-retention", retention);
        Replica replica = withDeadLetters(stage, service, List.of("a"));
        DeadLetters dead = replica.deadLetters();
        Call fatal = replica.calls().get(0);

        // Judged by its age, since a slow machine may come to list it only once it is rightly gone.
        if (dead.list(PATTERN, 10).letters().size() != 1) {
            assertThat(fatal.age()).as("age of a letter that is not listed").isGreaterThan(Patience.about(retention));
        }
        await().until(() -> dead.count(PATTERN) == 0);

        assertThat(dead.list(PATTERN, 10).letters()).isEmpty();
        assertThat(fatal.age()).isGreaterThan(Patience.about(retention));
    }
}
