package dev.waybill.tck;

import static dev.waybill.tck.Patience.about;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.waybill.Reasons;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A failed event returns after its delay, to its own group, a bounded number of times. */
interface RetryTests {
    @Test
    default void aFailedEventReturnsAfterADoublingDelayWithItsAttemptRaised(Stage stage) {
        if (Refusals.ofRetries(stage)) {
            return;
        }
        Replica replica = stage.service("billing", Notes.Handler.class)
                .queues("max-retry-delay", "1s")
                .running(Script.failWhen(call -> call.attempt() < 3))
                .start();

        stage.client(Notes.class).send("stubborn");

        List<Call> calls = replica.awaitCalls(3);
        String id = requireNonNull(calls.get(0).id());
        assertThat(calls)
                .extracting(Call::text, Call::id, Call::attempt)
                .containsExactly(tuple("stubborn", id, 1), tuple("stubborn", id, 2), tuple("stubborn", id, 3));
        assertThat(calls.get(1).since(calls.get(0))).isGreaterThan(about(Service.RETRY_DELAY));
        assertThat(calls.get(2).since(calls.get(1))).isGreaterThan(about(Service.RETRY_DELAY.multipliedBy(2)));
        assertThat(replica.journal().undeliverable()).isEmpty();
    }

    @Test
    default void waitingRetriesHoldUpNoLaterEvent(Stage stage) {
        if (Refusals.ofRetries(stage)) {
            return;
        }
        Replica replica = stage.service("billing", Notes.Handler.class)
                .queues("prefetch", 5)
                .retryDelay(Duration.ofMinutes(10))
                .running(Script.failWhen(call -> true))
                .start();
        List<String> texts = Note.texts("n", 30);

        stage.client(Notes.class).sendAll(texts);

        assertThat(replica.awaitText("n29")).isEqualTo(texts);
    }

    @Test
    default void aShortRetryDoesNotWaitBehindALongOne(Stage stage) {
        if (Refusals.ofRetries(stage)) {
            return;
        }
        Service service =
                stage.service("billing", Notes.Handler.class).running(Script.failWhen(call -> call.attempt() == 1));
        Replica slow = service.retryDelay(Duration.ofSeconds(30)).start();
        Notes notes = stage.client(Notes.class);
        notes.send("long");
        slow.awaitCalls(1);
        slow.stop();

        Replica quick = service.retryDelay(Duration.ofSeconds(1)).start();
        notes.send("short");

        List<Call> calls = quick.awaitCalls(2);
        assertThat(calls).extracting(Call::text).containsExactly("short", "short");
        assertThat(calls.get(1).since(calls.get(0))).isBetween(about(Duration.ofSeconds(1)), Duration.ofSeconds(5));
    }

    @Test
    default void aRetryOutlivesTheReplicaThatAskedForIt(Stage stage) {
        if (Refusals.ofRetries(stage)) {
            return;
        }
        Gate gate = stage.gate();
        Service service = stage.service("billing", Notes.Handler.class);
        Replica failing =
                service.running(Script.failWhen(call -> true).after(gate)).start();
        stage.client(Notes.class).send("handed over");
        failing.awaitCalls(1);

        failing.stopThenOpen(gate);

        assertThat(service.running(Script.SUCCEED).start().awaitCalls(1))
                .extracting(Call::text, Call::attempt)
                .containsExactly(tuple("handed over", 2));
    }

    @Test
    default void anotherGroupSeesEachEventOnceWhileOneRetries(Stage stage) {
        if (Refusals.ofRetries(stage)) {
            return;
        }
        Replica failing = stage.service("failing", Notes.Handler.class)
                .running(Script.failWhen(call -> call.attempt() < 3))
                .start();
        Replica healthy = stage.service("healthy", Notes.Handler.class).start();
        Notes notes = stage.client(Notes.class);
        List<String> texts = new ArrayList<>(Note.texts("n", 20));

        notes.sendAll(texts);
        failing.awaitCalls(3 * texts.size());
        notes.send(Notes.MARKER);

        texts.add(Notes.MARKER);
        assertThat(healthy.awaitText(Notes.MARKER)).isEqualTo(texts);
    }

    @Test
    default void errorsUseUpBoundedAttemptsAndTheConsumerLivesOn(Stage stage) {
        if (Refusals.ofRetries(stage)) {
            return;
        }
        Replica replica = stage.service("billing", Notes.Handler.class)
                .running(call -> {
                    if (call.text().equals("linkage")) {
                        throw new NoClassDefFoundError("com/example/Missing");
                    } else if (call.text().equals("stack")) {
                        throw new StackOverflowError();
                    }
                })
                .start();
        Notes notes = stage.client(Notes.class);

        notes.sendAll(List.of("linkage", "stack"));

        assertThat(replica.awaitRejected(Notes.PATTERN, 2))
                .extracting(Rejected::reason, Rejected::attempts)
                .containsOnly(tuple(Reasons.ATTEMPTS_EXHAUSTED, Service.MAX_ATTEMPTS));
        notes.send(Notes.MARKER);
        assertThat(replica.awaitText(Notes.MARKER)).hasSize(2 * Service.MAX_ATTEMPTS + 1);
        assertThat(replica.application().isReady()).isTrue();
    }
}
