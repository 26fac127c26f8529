package dev.waybill.tck;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.waybill.Headers;
import dev.waybill.PermanentFailure;
import dev.waybill.Reasons;
import dev.waybill.spi.Wire;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

/** What cannot be handled is kept as it came, and the queue moves on. */
interface DeadLetterTests {
    @Test
    default void anEventThatFailsItsLastAttemptIsKeptAsItWasSent(Stage stage) {
        if (Refusals.ofRetries(stage)) {
            return;
        }
        Replica replica = stage.service("billing", Notes.Handler.class)
                .running(Script.failWhen(call -> true))
                .start();

        stage.client(Notes.class).publish(new Note("hopeless"), Headers.of("tenant", "acme"));

        Rejected letter = replica.awaitRejected(Notes.PATTERN, 1).get(0);
        assertThat(replica.calls()).extracting(Call::attempt).containsExactly(1, 2, 3);
        assertThat(letter.reason()).isEqualTo(Reasons.ATTEMPTS_EXHAUSTED);
        assertThat(letter.attempts()).isEqualTo(Service.MAX_ATTEMPTS);
        assertThat(letter.error()).contains("IllegalStateException");
        assertThat(letter.id()).isNotNull().isEqualTo(replica.calls().get(0).id());
        assertThat(letter.body()).isEqualTo(Note.json("hopeless"));
        assertThat(letter.headers().asMap())
                .containsEntry("tenant", "acme")
                .containsEntry(Wire.VERSION, "1")
                .containsEntry(Wire.CONTENT_TYPE, "application/json");
    }

    @Test
    default void aPermanentFailureIsNotRetried(Stage stage) {
        Replica replica = stage.service("billing", Notes.Handler.class)
                .running(call -> {
                    throw new PermanentFailure("no account\r\nfor Zo\u00eb");
                })
                .start();

        stage.client(Notes.class).send("refused");

        Rejected letter = replica.awaitRejected(Notes.PATTERN, 1).get(0);
        assertThat(letter.reason()).isEqualTo(Reasons.PERMANENT_FAILURE);
        assertThat(letter.attempts()).isEqualTo(1);
        assertThat(letter.error()).contains("no account").doesNotContain("\r", "\n");
        assertThat(replica.texts()).containsExactly("refused");
    }

    @Test
    default void badInputIsKeptWithItsBytesAndAGoodEventStillRuns(Stage stage) {
        Replica replica = stage.service("billing", Notes.Handler.class)
                .queues("rollout-window", "0s")
                .start();
        byte[] broken = {'{', '"', 't', 0, (byte) 0xff, (byte) 0xc3};

        stage.publishForeign(Notes.PATTERN, Map.of(), broken);
        stage.publishForeign(Notes.PATTERN, Map.of(), new byte[0]);
        stage.publishForeign(Notes.PATTERN, Map.of(Wire.VERSION, "99"), Note.bytes("future"));
        stage.client(Notes.class).send("good");

        assertThat(replica.awaitText("good")).containsExactly("good");
        assertThat(replica.awaitRejected(Notes.PATTERN, 3))
                .extracting(Rejected::reason, Rejected::bytes)
                .containsExactlyInAnyOrder(
                        tuple(Reasons.INVALID_PAYLOAD, broken),
                        tuple(Reasons.INVALID_PAYLOAD, new byte[0]),
                        tuple(Reasons.UNSUPPORTED_CONTRACT, Note.bytes("future")));
    }

    @Test
    default void aBodyOverTheQueuesLimitIsKeptUndecoded(Stage stage) {
        Replica replica = stage.service("billing", Notes.Handler.class)
                .queues("max-message-size", "1KiB")
                .start();
        String large = "x".repeat(2000);

        stage.client(Notes.class).sendAll(List.of(large, "small"));

        assertThat(replica.awaitText("small")).containsExactly("small");
        assertThat(replica.awaitRejected(Notes.PATTERN, 1))
                .extracting(Rejected::reason, Rejected::body)
                .containsExactly(tuple(Reasons.TOO_LARGE, Note.json(large)));
    }

    @Test
    default void anInvalidMessageAtTheBrokersLimitIsKeptAndTheQueueMovesOn(Stage stage) {
        Replica replica = stage.service("billing", Notes.Handler.class).start();
        byte[] largest = new byte[stage.maxBodySize()];
        // Random, so that compression cannot make room for the headers that a dead letter gains.
        new Random(1).nextBytes(largest);
        largest[0] = '}';

        stage.publishForeign(Notes.PATTERN, Map.of(), largest);
        stage.client(Notes.class).send(Notes.MARKER);

        assertThat(replica.awaitText(Notes.MARKER)).containsExactly(Notes.MARKER);
        Rejected letter = replica.awaitRejected(Notes.PATTERN, 1).get(0);
        assertThat(letter.reason()).isEqualTo(Reasons.INVALID_PAYLOAD);
        assertThat(Arrays.mismatch(letter.bytes(), largest))
                .as("first differing byte")
                .isEqualTo(-1);
    }

    @Test
    default void deadLettersOutliveTheirReplicaAndAreNotConsumedByListing(Stage stage) {
        if (Refusals.ofDeadLetters(stage)) {
            return;
        }
        Service service = stage.service("billing", Notes.Handler.class).running(Script.rejectWhen(call -> true));
        Replica first = service.start();
        Notes notes = stage.client(Notes.class);
        // The broker's clock may be the one that counts.
        Instant earliest = Instant.now().minusSeconds(5);
        notes.sendAll(List.of("a", "b"));
        first.awaitRejected(Notes.PATTERN, 2);
        first.stop();

        Replica next = service.running(Script.SUCCEED).start();
        notes.send(Notes.MARKER);

        assertThat(next.awaitText(Notes.MARKER)).containsExactly(Notes.MARKER);
        assertThat(next.deadLetters().count(Notes.PATTERN)).isEqualTo(2);
        assertThat(next.rejected(Notes.PATTERN))
                .extracting(Rejected::body)
                .containsExactly(Note.json("a"), Note.json("b"));
        assertThat(next.deadLetters().list(Notes.PATTERN, 10).letters())
                .hasSize(2)
                .allSatisfy(letter -> assertThat(letter.time())
                        .isBetween(earliest, Instant.now().plusSeconds(5)));
    }

    @Test
    default void aDeadLetterAndItsReplayBelongToOneGroup(Stage stage) {
        if (Refusals.ofDeadLetters(stage)) {
            return;
        }
        AtomicBoolean broken = new AtomicBoolean(true);
        Replica failing = stage.service("failing", Notes.Handler.class)
                .running(Script.rejectWhen(call -> broken.get()))
                .start();
        Replica healthy = stage.service("healthy", Notes.Handler.class).start();
        Notes notes = stage.client(Notes.class);
        notes.send("again");
        failing.awaitRejected(Notes.PATTERN, 1);
        assertThat(healthy.rejected(Notes.PATTERN)).isEmpty();

        broken.set(false);
        assertThat(failing.deadLetters().replayAll(Notes.PATTERN)).isEqualTo(1);

        Call replayed = failing.awaitCalls(2).get(1);
        assertThat(replayed.text()).isEqualTo("again");
        assertThat(replayed.attempt()).isEqualTo(1);
        assertThat(replayed.headers().header(Wire.REASON)).isNull();
        assertThat(failing.rejected(Notes.PATTERN)).isEmpty();
        notes.send(Notes.MARKER);
        assertThat(healthy.awaitText(Notes.MARKER)).containsExactly("again", Notes.MARKER);
    }
}
