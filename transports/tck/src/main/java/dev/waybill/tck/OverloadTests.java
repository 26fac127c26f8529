package dev.waybill.tck;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.MessageRemoteException;
import dev.waybill.Reasons;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import org.junit.jupiter.api.Test;

/** More requests than a server can run at once wait their turn, or are refused at once. None is dropped in silence. */
interface OverloadTests {
    private static List<CompletionStage<Note>> askAll(Stage stage, List<String> texts) {
        Questions questions = stage.client(Questions.class, Map.of("waybill.client.max-in-flight", "10000"));
        return texts.stream().map(Note::new).map(questions::callAsync).toList();
    }

    @Test
    default void aBurstOfRequestsBeyondThePrefetchIsAnsweredInFull(Stage stage) {
        if (Refusals.ofRequests(stage)) {
            return;
        }
        Gate gate = stage.gate();
        stage.service("desk", Questions.Handler.class)
                .running(call -> gate.pass())
                .start();
        List<String> texts = Note.texts("q", 5000);

        List<CompletionStage<Note>> answers = askAll(stage, texts);
        gate.open();

        assertThat(answers.stream().map(Patience::resultOf))
                .isEqualTo(texts.stream().map(Questions::answerTo).toList());
    }

    @Test
    default void requestsBeyondMaxBufferedWaitAtTheBrokerOrAreRefusedAtOnce(Stage stage) {
        if (Refusals.ofRequests(stage)) {
            return;
        }
        Gate gate = stage.gate();
        Replica replica = stage.service("desk", Questions.Handler.class)
                .queues("max-buffered", "1MiB")
                .queues("concurrency", 1)
                .running(call -> gate.pass())
                .start();
        List<CompletionStage<Note>> answers = askAll(stage, Note.texts(" ".repeat(100_000), 60));

        replica.awaitCalls(1);
        if (stage.subscribesToRequests()) {
            assertThat(Patience.failureOf(answers.get(answers.size() - 1)))
                    .isInstanceOfSatisfying(
                            MessageRemoteException.class,
                            e -> assertThat(e.code()).isEqualTo(Reasons.OVERLOADED));
        }
        gate.open();

        List<String> outcomes = answers.stream()
                .map(answer -> answer.handle((note, e) -> e instanceof MessageRemoteException remote
                        ? remote.code()
                        : e == null ? "answered" : e.toString()))
                .map(Patience::resultOf)
                .toList();
        assertThat(outcomes).isSubsetOf("answered", Reasons.OVERLOADED);
        assertThat(replica.calls())
                .hasSize(Collections.frequency(outcomes, "answered"))
                .hasSizeGreaterThanOrEqualTo(10);
    }

    @Test
    default void aCallerOnASlowNetworkGetsEveryLargeReplyAlsoThroughAStop(Stage stage) {
        if (Refusals.ofRequests(stage)) {
            return;
        }
        Replica replica = stage.service("desk", Downloads.Handler.class).start();
        Downloads.Handler handler = replica.application().get(Downloads.Handler.class);

        // Twice what NATS, and four times what Redis, keeps for a subscriber before it disconnects it.
        List<CompletionStage<Integer>> lengths =
                stage.slowClient(Downloads.class).downloadAll(150);
        Patience.await().until(() -> handler.calls() == 150);
        replica.stop();

        assertThat(lengths.stream().map(Patience::resultOf)).containsOnly(Downloads.REPLY_BYTES);
    }
}
