package dev.waybill.tck;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.MessageClient;
import dev.waybill.MessageContext;
import dev.waybill.MessagePattern;
import dev.waybill.MessageTimeoutException;
import dev.waybill.NoRouteException;
import jakarta.enterprise.context.ApplicationScoped;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import org.junit.jupiter.api.Test;

/** Requests that get no answer in time. Each test has a pattern of its own, since it may leave requests behind. */
interface RequestTimeoutTests {
    @Test
    default void aRequestThatNobodyEverServedFailsWithoutWaiting(Stage stage) {
        if (Refusals.ofRequests(stage)) {
            return;
        }
        Unanswered client = stage.client(Unanswered.class);

        assertThatThrownBy(() -> client.unserved(new Note("anyone?"))).isInstanceOf(NoRouteException.class);
    }

    @Test
    default void aRequestToAStoppedServiceFailsAndIsNotRunByTheNextReplica(Stage stage) {
        if (Refusals.ofRequests(stage)) {
            return;
        }
        Service service = stage.service("desk", AbandonedHandler.class);
        service.start().stop();
        Unanswered impatient = stage.client(Unanswered.class, Map.of("waybill.client.timeout", "300ms"));

        // A deadline runs from receipt, so it passes a little after the caller's. The second call outlasts that gap.
        for (String text : List.of("stale", "spacer")) {
            assertThatThrownBy(() -> impatient.abandoned(new Note(text)))
                    .isInstanceOfAny(MessageTimeoutException.class, NoRouteException.class);
        }

        Replica next = service.start();
        stage.client(Unanswered.class).abandoned(new Note(Notes.MARKER));
        next.stop();
        assertThat(next.texts()).contains(Notes.MARKER).doesNotContain("stale");
    }

    @Test
    default void aRequestThatOutwaitsItsDeadlineBehindAnotherIsNotRun(Stage stage) {
        if (Refusals.ofRequests(stage)) {
            return;
        }
        Gate gate = stage.gate();
        Replica replica = stage.service("desk", BusyHandler.class, Questions.Handler.class)
                .queues("concurrency", 1)
                .running(Script.SUCCEED.after(gate).onlyFor("blocker"))
                .start();
        Questions probe = stage.client(Questions.class);
        Unanswered patient = stage.client(Unanswered.class);
        Unanswered impatient = stage.client(Unanswered.class, Map.of("waybill.client.timeout", "300ms"));
        CompletionStage<Note> blocker = patient.busy(new Note("blocker"));
        replica.awaitCalls(1);

        assertThat(Patience.failureOf(impatient.busy(new Note("stale")))).isInstanceOf(MessageTimeoutException.class);
        // Its deadline runs from receipt. An answer on another queue shows that broker and replica have caught up, and
        // one more timeout then outlasts that deadline.
        probe.ask("caught up?");
        assertThat(Patience.failureOf(impatient.busy(new Note("spacer")))).isInstanceOf(MessageTimeoutException.class);
        gate.open();

        assertThat(Patience.resultOf(blocker)).isEqualTo(Questions.answerTo("blocker"));
        Patience.resultOf(patient.busy(new Note(Notes.MARKER)));
        assertThat(replica.texts()).contains(Notes.MARKER).doesNotContain("stale");
    }

    @Test
    default void lateRepliesReachNoLaterCallAndLeaveNothingPending(Stage stage) {
        if (Refusals.ofRequests(stage)) {
            return;
        }
        int calls = 100;
        Gate gate = stage.gate();
        Replica replica = stage.service("desk", LateHandler.class)
                .queues("concurrency", calls)
                .running(call -> gate.pass())
                .start();
        // The later calls need the whole window, so one entry left behind would fail them.
        Unanswered client = stage.client(
                Unanswered.class,
                Map.of("waybill.client.timeout", "3s", "waybill.client.max-in-flight", Integer.toString(calls)));

        List<CompletionStage<Note>> late = Note.texts("late", calls).stream()
                .map(Note::new)
                .map(client::late)
                .toList();
        assertThat(late).map(Patience::failureOf).hasOnlyElementsOfType(MessageTimeoutException.class);
        assertThat(replica.calls()).hasSize(calls);
        List<String> texts = Note.texts("fresh", calls);
        List<CompletionStage<Note>> fresh =
                texts.stream().map(Note::new).map(client::late).toList();
        gate.open();

        assertThat(fresh)
                .map(Patience::resultOf)
                .isEqualTo(texts.stream().map(Questions::answerTo).toList());
    }

    @MessageClient
    interface Unanswered {
        @MessagePattern("tck.unserved")
        Note unserved(Note note);

        @MessagePattern("tck.abandoned")
        void abandoned(Note note);

        @MessagePattern("tck.busy")
        CompletionStage<Note> busy(Note note);

        @MessagePattern("tck.late")
        CompletionStage<Note> late(Note note);
    }

    @ApplicationScoped
    class AbandonedHandler {
        @MessagePattern("tck.abandoned")
        void on(MessageContext<Note> message, Journal journal) throws Exception {
            journal.handle(message);
        }
    }

    @ApplicationScoped
    class BusyHandler {
        @MessagePattern("tck.busy")
        Note on(MessageContext<Note> message, Journal journal) throws Exception {
            journal.handle(message);
            return Questions.answerTo(message.payload().text());
        }
    }

    @ApplicationScoped
    class LateHandler {
        @MessagePattern("tck.late")
        Note on(MessageContext<Note> message, Journal journal) throws Exception {
            journal.handle(message);
            return Questions.answerTo(message.payload().text());
        }
    }
}
