package dev.waybill.tck;

import static dev.waybill.tck.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.EventConsumer;
import dev.waybill.EventPattern;
import dev.waybill.MessageContext;
import jakarta.annotation.PreDestroy;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.logging.Level;
import org.junit.jupiter.api.Test;

/** A stop finishes what has begun, and loses nothing else that the transport can keep. */
interface ShutdownTests {
    @Test
    default void aStopFinishesRunningHandlersStartsNoneAndLeavesTheBacklog(Stage stage) {
        Gate gate = stage.gate();
        Lifeline lifeline = new Lifeline();
        Service service = stage.service("billing", MortalHandler.class)
                .instance(Lifeline.class, lifeline)
                .queues("concurrency", 4);
        Replica first = service.running(call -> gate.pass()).start();
        Notes notes = stage.client(Notes.class);
        boolean kept = stage.capabilities().redelivery();
        List<String> texts = Note.texts("n", kept ? 10_000 : 100);
        notes.sendAll(texts);
        first.awaitCalls(4);

        first.stopThenOpen(gate);

        assertThat(first.calls()).hasSize(4);
        assertThat(lifeline.steps).containsExactly("finished", "finished", "finished", "finished", "destroyed");
        Set<String> rest = new HashSet<>(kept ? texts : List.of());
        first.texts().forEach(rest::remove);
        rest.add(Notes.MARKER);
        Replica next = service.running(Script.SUCCEED).start();
        notes.send(Notes.MARKER);
        next.awaitText(Notes.MARKER);
        next.awaitCalls(rest.size());
        next.stop();
        assertThat(next.calls().size()).as("calls after the stop").isEqualTo(rest.size());
        assertThat(new HashSet<>(next.texts())).isEqualTo(rest);
    }

    @Test
    default void anyNumberOfCleanStopsCountsForNothing(Stage stage) {
        if (Refusals.ofQueueing(stage)) {
            return;
        }
        Replica replica = stage.service("billing", Notes.Handler.class)
                .manual()
                .queues("max-attempts", 1)
                .start();
        List<String> texts = Note.texts("n", 200);
        stage.client(Notes.class).sendAll(texts);

        // Each stop comes while the first read is on its way, and so releases what that brings.
        for (int cycle = 0; cycle < 80; cycle++) {
            EventConsumer consumer = replica.consumer();
            consumer.start();
            consumer.stop();
        }
        replica.consumer().start();

        await().untilAsserted(() -> {
            assertThat(replica.rejected(Notes.PATTERN)).isEmpty();
            assertThat(replica.texts()).containsExactlyInAnyOrderElementsOf(texts);
        });
        assertThat(replica.calls()).allMatch(call -> call.attempt() == 1);
    }

    @Test
    default void anEventWhoseHandlerOutlastsTheGraceGoesToTheNextReplica(Stage stage) {
        if (Refusals.ofQueueing(stage)) {
            return;
        }
        Gate never = stage.gate();
        // With one attempt, an interruption that counted as a failure would make a dead letter.
        Service service = stage.service("billing", Notes.Handler.class)
                .config("waybill.grace", "300ms")
                .queues("lease", "2s")
                .queues("max-attempts", 1);
        Replica stuck = service.running(call -> never.pass()).start();
        stage.client(Notes.class).send("unfinished");
        stuck.awaitCalls(1);

        stuck.stop();

        Replica next = service.running(Script.SUCCEED).start();
        assertThat(next.awaitText("unfinished")).containsExactly("unfinished");
        assertThat(next.rejected(Notes.PATTERN)).isEmpty();
        assertThat(stuck.journal().failures()).isEmpty();
        assertThat(stage.log().atLeast(Level.WARNING)).anyMatch(entry -> entry.contains("Handler.on"));
    }

    @Test
    default void aHandlerCanStillPublishWhileItsApplicationStops(Stage stage) {
        Gate gate = stage.gate();
        Replica relay = stage.service("relay", RelayHandler.class, Notes.class)
                .running(call -> gate.pass())
                .start();
        Replica listener = stage.service("listener", Notes.Handler.class).start();
        stage.publishForeign(RelayHandler.PATTERN, Map.of(), Note.bytes("last words"));
        relay.awaitCalls(1);

        relay.stopThenOpen(gate);

        assertThat(listener.awaitText("last words")).containsExactly("last words");
    }

    @Test
    default void aRunningRequestIsAnsweredWhileItsApplicationStops(Stage stage) {
        if (Refusals.ofRequests(stage)) {
            return;
        }
        Gate gate = stage.gate();
        Replica replica = stage.service("desk", Questions.Handler.class)
                .running(call -> gate.pass())
                .start();
        CompletionStage<Note> answer = stage.client(Questions.class).callAsync(new Note("last"));
        replica.awaitCalls(1);

        replica.stopThenOpen(gate);

        assertThat(Patience.resultOf(answer)).isEqualTo(Questions.answerTo("last"));
    }

    final class Lifeline {
        private final Queue<String> steps = new ConcurrentLinkedQueue<>();
    }

    @ApplicationScoped
    class MortalHandler {
        @Inject
        Lifeline lifeline;

        @EventPattern(Notes.PATTERN)
        void on(MessageContext<Note> message, Journal journal) throws Exception {
            journal.handle(message);
            lifeline.steps.add("finished");
        }

        @PreDestroy
        void destroy() {
            lifeline.steps.add("destroyed");
        }
    }

    @ApplicationScoped
    class RelayHandler {
        static final String PATTERN = "tck.relay";

        @EventPattern(PATTERN)
        void on(MessageContext<Note> message, Journal journal, Notes notes) throws Exception {
            journal.handle(message);
            notes.send(message.payload().text());
        }
    }
}
