package dev.waybill.tck;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.MessageClient;
import dev.waybill.MessageContext;
import dev.waybill.MessagePattern;
import dev.waybill.MessageRemoteException;
import dev.waybill.Reasons;
import dev.waybill.ReplyException;
import jakarta.enterprise.context.ApplicationScoped;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import org.junit.jupiter.api.Test;

/** A request runs once, and its caller gets the outcome. */
interface RequestTests {
    @Test
    default void aRequestGetsItsAnswerAndItsHandlerKnowsTheDeadline(Stage stage) {
        if (Refusals.ofRequests(stage)) {
            return;
        }
        Replica replica = stage.service("desk", Questions.Handler.class).start();
        Questions questions = stage.client(Questions.class);
        Instant sent = Instant.now();

        assertThat(questions.ask("q")).isEqualTo(Questions.answerTo("q"));

        assertThat(replica.calls()).singleElement().satisfies(call -> {
            assertThat(call.pattern()).isEqualTo(Questions.PATTERN);
            assertThat(call.id()).isNotBlank();
            assertThat(call.deadline().orElseThrow())
                    .isBetween(
                            sent.plus(Patience.LIMIT.dividedBy(2)),
                            Instant.now().plus(Patience.LIMIT));
        });
    }

    @Test
    default void concurrentCallersEachGetTheirOwnAnswers(Stage stage) {
        if (Refusals.ofRequests(stage)) {
            return;
        }
        stage.service("desk", Questions.Handler.class).start();
        List<Questions> callers = List.of(stage.client(Questions.class), stage.client(Questions.class));
        Map<String, CompletionStage<Note>> answers = new HashMap<>();

        for (int i = 0; i < 400; i++) {
            answers.put("q" + i, callers.get(i % 2).callAsync(new Note("q" + i)));
        }

        answers.forEach((text, answer) -> assertThat(Patience.resultOf(answer)).isEqualTo(Questions.answerTo(text)));
    }

    @Test
    default void aRequestRunsOnceHoweverManyGroupsAndReplicasServeIt(Stage stage) {
        if (Refusals.ofRequests(stage)) {
            return;
        }
        Service billing = stage.service("billing", Questions.Handler.class);
        List<Replica> replicas = List.of(
                billing.start(),
                billing.start(),
                stage.service("shipping", Questions.Handler.class).start());
        Questions questions = stage.client(Questions.class);
        List<String> texts = Note.texts("q", 100);

        texts.stream().map(Note::new).map(questions::callAsync).toList().forEach(Patience::resultOf);

        replicas.forEach(Replica::stop);
        assertThat(replicas).flatMap(Replica::texts).containsExactlyInAnyOrderElementsOf(texts);
    }

    @Test
    default void aVoidCallReturnsOnlyAfterItsHandler(Stage stage) {
        if (Refusals.ofRequests(stage)) {
            return;
        }
        Gate gate = stage.gate();
        Replica replica = stage.service("desk", ShapeHandler.class)
                .running(call -> gate.pass())
                .start();
        Shapes shapes = stage.client(Shapes.class);

        CompletionStage<Void> done = shapes.commandAsync(new Note("first"));
        replica.awaitCalls(1);
        assertThat(done).isNotDone();
        gate.open();
        Patience.resultOf(done);

        shapes.command(new Note("second"));
        assertThat(replica.texts()).containsExactly("first", "second");
    }

    @Test
    default void anOptionalAnswerMayBeEmpty(Stage stage) {
        if (Refusals.ofRequests(stage)) {
            return;
        }
        stage.service("desk", ShapeHandler.class).start();
        Shapes shapes = stage.client(Shapes.class);

        assertThat(shapes.find(new Note("known"))).contains(new Note("known"));
        assertThat(shapes.find(new Note("unknown"))).isEmpty();
    }

    @Test
    default void aReplyExceptionGivesTheCallerItsCodeAndMessage(Stage stage) {
        if (Refusals.ofRequests(stage)) {
            return;
        }
        String code = "\u00e9puis\u00e9";
        String message = "None left\r\nin \u6771\u4eac";
        stage.service("desk", Questions.Handler.class)
                .running(call -> {
                    throw new ReplyException(code, message);
                })
                .start();
        Questions questions = stage.client(Questions.class);

        assertThatThrownBy(() -> questions.ask("q"))
                .hasMessage(message)
                .isInstanceOfSatisfying(
                        MessageRemoteException.class, e -> assertThat(e.code()).isEqualTo(code));
    }

    @Test
    default void aFailedRequestIsAnsweredWithoutDetailAndNeverRunsAgain(Stage stage) {
        if (Refusals.ofRequests(stage)) {
            return;
        }
        Service service = stage.service("desk", Questions.Handler.class);
        Replica failing = service.running(Script.failWhen(call -> true)).start();
        Questions questions = stage.client(Questions.class);

        assertThatThrownBy(() -> questions.ask("fails"))
                .hasMessageNotContaining("on purpose")
                .isInstanceOfSatisfying(
                        MessageRemoteException.class, e -> assertThat(e.code()).isEqualTo(Reasons.HANDLER_FAILED));

        failing.stop();
        Replica next = service.running(Script.SUCCEED).start();
        questions.ask(Notes.MARKER);
        next.stop();
        assertThat(failing.texts()).containsExactly("fails");
        assertThat(next.texts()).containsExactly(Notes.MARKER);
    }

    @Test
    default void aRejectedRequestIsAnsweredWithTheReasonAndNotStored(Stage stage) {
        if (Refusals.ofRequests(stage)) {
            return;
        }
        Replica replica = stage.service("desk", Questions.Handler.class)
                .queues("max-message-size", "1KiB")
                .start();
        Questions questions = stage.client(Questions.class);

        assertThatThrownBy(() -> questions.callV2(new Note("q")))
                .isInstanceOfSatisfying(
                        MessageRemoteException.class,
                        e -> assertThat(e.code()).isEqualTo(Reasons.UNSUPPORTED_CONTRACT));
        assertThatThrownBy(() -> questions.ask("x".repeat(2000)))
                .isInstanceOfSatisfying(
                        MessageRemoteException.class, e -> assertThat(e.code()).isEqualTo(Reasons.TOO_LARGE));

        replica.stop();
        assertThat(replica.calls()).isEmpty();
        assertThat(replica.journal().deaths()).isZero();
    }

    @MessageClient
    interface Shapes {
        @MessagePattern("tck.command")
        void command(Note note);

        @MessagePattern("tck.command")
        CompletionStage<Void> commandAsync(Note note);

        @MessagePattern("tck.find")
        Optional<Note> find(Note note);
    }

    @ApplicationScoped
    class ShapeHandler {
        @MessagePattern("tck.command")
        void command(MessageContext<Note> message, Journal journal) throws Exception {
            journal.handle(message);
        }

        @MessagePattern("tck.find")
        Optional<Note> find(Note note) {
            return Optional.of(note).filter(found -> found.text().equals("known"));
        }
    }
}
