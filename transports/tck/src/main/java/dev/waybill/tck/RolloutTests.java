package dev.waybill.tck;

import static dev.waybill.tck.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.waybill.EventConsumer;
import dev.waybill.Reasons;
import dev.waybill.spi.Wire;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

/** An event of a version that a replica does not have yet waits for one that does. */
interface RolloutTests {
    @Test
    default void aNewVersionWaitsForANewReplicaAndUsesNoAttempt(Stage stage) {
        if (Refusals.ofRetries(stage)) {
            return;
        }
        Replica old = stage.service("billing", Notes.Handler.class).manual().start();
        Notes notes = stage.client(Notes.class);
        List<String> texts = Note.texts("n", 30);
        texts.stream().map(Note::new).forEach(notes::publishV2);
        EventConsumer consumer = old.consumer();
        AtomicLong offers = new AtomicLong();
        await().until(() ->
                offers.addAndGet(consumer.drainOnce(Service.RETRY_DELAY).retried())
                        > (long) texts.size() * Service.MAX_ATTEMPTS);

        old.consumer().start();
        Replica updated = stage.service("billing", Notes.Handler.class, Notes.HandlerV2.class)
                .start();

        assertThat(updated.awaitCalls(texts.size()))
                .extracting(Call::version, Call::attempt)
                .containsOnly(tuple(2, 1));
        assertThat(updated.texts()).containsExactlyInAnyOrderElementsOf(texts);
        assertThat(updated.rejected(Notes.PATTERN)).isEmpty();
        assertThat(old.calls()).isEmpty();
    }

    @Test
    default void afterTheWindowItIsADeadLetterAndAReplayStartsAnew(Stage stage) {
        if (Refusals.ofDeadLetters(stage)) {
            return;
        }
        Replica old = stage.service("billing", Notes.Handler.class)
                .queues("rollout-window", "500ms")
                .start();
        stage.client(Notes.class).publishV2(new Note("early"));

        Rejected letter = old.awaitRejected(Notes.PATTERN, 1).get(0);
        assertThat(letter.reason()).isEqualTo(Reasons.UNSUPPORTED_CONTRACT);
        assertThat(letter.attempts()).isEqualTo(1);
        assertThat(letter.body()).isEqualTo(Note.json("early"));
        assertThat(letter.headers().header(Wire.POSTPONED_SINCE)).isNull();
        old.stop();

        Replica again = stage.service("billing", Notes.Handler.class)
                .queues("rollout-window", "500ms")
                .manual()
                .start();
        again.deadLetters().replayAll(Notes.PATTERN);
        EventConsumer consumer = again.consumer();
        assertThat(await().until(consumer::drainOnce, pass -> pass.delivered() > 0)
                        .retried())
                .isPositive();
        again.stop();

        Replica updated = stage.service("billing", Notes.Handler.class, Notes.HandlerV2.class)
                .start();
        assertThat(updated.awaitText("early")).containsExactly("early");
    }
}
