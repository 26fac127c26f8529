package dev.waybill.tck;

import static dev.waybill.tck.Patience.await;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.DeadLetter;
import dev.waybill.DeadLetterFilter;
import dev.waybill.DeadLetters;
import dev.waybill.DeadLetters.Progress;
import dev.waybill.InvalidMessageException;
import dev.waybill.PermanentFailure;
import dev.waybill.spi.Wire;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;

/** An operator finds dead letters by their cause, and repairs some of them. */
interface RepairTests {
    @Test
    default void aLetterKeepsABoundedStackTraceThatItsReplayLoses(Stage stage) {
        if (Refusals.ofDeadLetters(stage)) {
            return;
        }
        AtomicBoolean broken = new AtomicBoolean(true);
        Replica replica = stage.service("billing", Notes.Handler.class)
                .running(call -> {
                    if (broken.get()) {
                        Exception deep = new IOException("Zo\u00eb\nCaused by: Forged" + "!".repeat(100_000));
                        for (int i = 0; i < 10; i++) {
                            deep = new IllegalStateException("wrapped", deep);
                        }
                        throw new PermanentFailure("no account", deep);
                    }
                })
                .start();
        stage.client(Notes.class).send("traced");
        replica.awaitRejected(Notes.PATTERN, 1);

        DeadLetter letter = matching(replica, DeadLetterFilter.exception("java.io.IOException"))
                .get(0);
        assertThat(letter.error()).contains("no account").doesNotContain("\n");
        assertThat(letter.exception()).contains("IOException");
        assertThat(letter.stackTrace().orElseThrow())
                .startsWith("dev.waybill.PermanentFailure: no account\n\tat dev.waybill.tck.RepairTests")
                .contains("\nCaused by: java.io.IOException: Zo")
                .hasSizeLessThanOrEqualTo(3000);

        broken.set(false);
        assertThat(replica.deadLetters().replay(Notes.PATTERN, letter.key())).isTrue();
        assertThat(replica.awaitCalls(2).get(1).headers().header(Wire.STACK_TRACE))
                .isNull();
        assertThat(replica.deadLetters().find(Notes.PATTERN, letter.key())).isEmpty();
    }

    @Test
    default void aFilteredPassChangesOnlyWhatMatchesAndKeepsTheRestInOrder(Stage stage) {
        if (Refusals.ofDeadLetters(stage)) {
            return;
        }
        AtomicBoolean broken = new AtomicBoolean(true);
        Replica replica = withLetters(stage, 1500, broken);
        DeadLetters letters = replica.deadLetters();
        List<String> before = texts(matching(replica, letter -> true));
        List<String> sevens =
                before.stream().filter(text -> text.contains("7\"")).toList();
        broken.set(false);

        assertThat(letters.replayAll(Notes.PATTERN, DeadLetterFilter.text("7\""), Progress.IGNORED))
                .isEqualTo(150);
        assertThat(letters.deleteAll(Notes.PATTERN, DeadLetterFilter.text("3\""), Progress.IGNORED))
                .isEqualTo(150);
        assertThat(letters.deleteAll(Notes.PATTERN, DeadLetterFilter.keys(List.of()), Progress.IGNORED))
                .isZero();

        assertThat(replica.awaitCalls(1650).stream().skip(1500).map(call -> Note.json(call.text())))
                .containsExactlyInAnyOrderElementsOf(sevens);
        assertThat(texts(matching(replica, letter -> true)))
                .isEqualTo(before.stream()
                        .filter(text -> !text.matches(".*[37]\"}"))
                        .toList());
        await().untilAsserted(() ->
                assertThat(replica.queues().get(Notes.PATTERN).deadLetters()).hasValue(1200));
    }

    @Test
    default void aPassEndsWhenItIsToldToAndWhileItsReplaysDieAgain(Stage stage) {
        if (Refusals.ofDeadLetters(stage)) {
            return;
        }
        Replica replica = withLetters(stage, 1500, new AtomicBoolean(true));
        DeadLetters letters = replica.deadLetters();

        long deleted = letters.deleteAll(Notes.PATTERN, letter -> true, (seen, done) -> false);

        assertThat(deleted).isBetween(1L, 1000L);
        assertThat(letters.count(Notes.PATTERN)).isEqualTo(1500 - deleted);
        assertThat(letters.replayAll(Notes.PATTERN, letter -> true, Progress.IGNORED))
                .isEqualTo(1500 - deleted);
        replica.awaitCalls((int) (3000 - deleted));
        await().until(() -> letters.count(Notes.PATTERN) == 1500 - deleted);
    }

    @Test
    default void theOverviewKeepsItsCountDuringAnotherReplicasPass(Stage stage) {
        if (Refusals.ofDeadLetters(stage)) {
            return;
        }
        Replica watcher = withLetters(stage, 20, new AtomicBoolean(true));
        Replica searcher = stage.service("billing", Notes.Handler.class).start();
        await().until(() -> watcher.queues().get(Notes.PATTERN).deadLetters().orElse(0) == 20);
        List<Long> counts = new ArrayList<>();

        searcher.deadLetters()
                .forEach(
                        Notes.PATTERN,
                        letter -> true,
                        letter -> {},
                        (seen, done) -> counts.add(watcher.queues()
                                .get(Notes.PATTERN)
                                .deadLetters()
                                .orElseThrow()));

        assertThat(counts).containsOnly(20L);
    }

    @Test
    default void anEditedBodyIsCheckedBeforeTheOriginalGoes(Stage stage) {
        if (Refusals.ofDeadLetters(stage)) {
            return;
        }
        Replica replica = stage.service("billing", Notes.Handler.class).start();
        DeadLetters letters = replica.deadLetters();
        Map<String, String> headers = Map.of(
                Wire.ID,
                "edited",
                "tenant",
                "acme",
                Wire.CONTENT_TYPE,
                "application/json; charset=ISO-8859-1",
                Wire.CONTENT_ENCODING,
                "latin1");
        stage.publishForeign(Notes.PATTERN, headers, "{\"text\": Zo\u00eb}".getBytes(ISO_8859_1));
        replica.awaitRejected(Notes.PATTERN, 1);
        String key = matching(replica, DeadLetterFilter.id("edited")).get(0).key();

        assertThatThrownBy(() -> letters.replay(Notes.PATTERN, key, "{\"text\": []}".getBytes(UTF_8)))
                .isInstanceOf(InvalidMessageException.class)
                .hasMessageContaining("$.text");
        assertThat(letters.find(Notes.PATTERN, key).flatMap(DeadLetter::text)).contains("{\"text\": Zo\u00eb}");
        assertThat(letters.replay(Notes.PATTERN, key, Note.bytes("Zo\u00eb \u20ac")))
                .isTrue();

        Call call = replica.awaitCalls(1).get(0);
        assertThat(call.text()).isEqualTo("Zo\u00eb \u20ac");
        assertThat(call.id()).isEqualTo("edited");
        assertThat(call.headers().asMap()).containsEntry("tenant", "acme").doesNotContainKey(Wire.REASON);
        assertThat(letters.count(Notes.PATTERN)).isZero();
        assertThat(letters.replay(Notes.PATTERN, key, Note.bytes("twice"))).isFalse();
        assertThat(letters.find(Notes.PATTERN, "no key' --")).isEmpty();
    }

    private static Replica withLetters(Stage stage, int count, AtomicBoolean broken) {
        Replica replica = stage.service("billing", Notes.Handler.class)
                .running(Script.rejectWhen(call -> broken.get()))
                .start();
        stage.client(Notes.class).sendAll(Note.texts("n", count));
        replica.awaitCalls(count);
        await().until(() -> replica.deadLetters().count(Notes.PATTERN) == count);
        return replica;
    }

    private static List<DeadLetter> matching(Replica replica, Predicate<DeadLetter> filter) {
        List<DeadLetter> found = new ArrayList<>();
        replica.deadLetters().forEach(Notes.PATTERN, filter, found::add, Progress.IGNORED);
        return found;
    }

    private static List<String> texts(List<DeadLetter> letters) {
        return letters.stream().map(letter -> letter.text().orElseThrow()).toList();
    }
}
