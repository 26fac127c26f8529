package dev.waybill.tck;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.EventConsumer;
import dev.waybill.Settlement;
import dev.waybill.TransportUnsupportedException;
import dev.waybill.spi.Feature;
import java.util.List;
import java.util.Map;

/**
 * What a test asserts in place of a capability that the transport declares false. Each method returns false if the
 * transport has the capability, and otherwise proves the refusal and returns true.
 */
final class Refusals {
    private Refusals() {}

    static boolean ofRequests(Stage stage) {
        if (stage.capabilities().requestResponse()) {
            return false;
        }
        Questions questions = stage.client(Questions.class);
        assertThatThrownBy(() -> questions.ask("anyone?")).isInstanceOf(TransportUnsupportedException.class);
        // Thrown at once even by a method that returns a stage, since no later call could succeed either.
        assertThatThrownBy(() -> questions.callAsync(new Note("anyone?")))
                .isInstanceOf(TransportUnsupportedException.class);
        return true;
    }

    static boolean ofRetries(Stage stage) {
        if (stage.capabilities().redelivery()) {
            return false;
        }
        Replica replica = stage.service("lossy", Notes.Handler.class)
                .running(Script.failWhen(call -> call.text().equals("fails")))
                .start();

        stage.client(Notes.class).sendAll(List.of("fails", Notes.MARKER));

        replica.awaitText(Notes.MARKER);
        replica.stop();
        assertThat(replica.texts()).containsExactly("fails", Notes.MARKER);
        assertThat(replica.journal().undeliverable()).singleElement().satisfies(event -> {
            assertThat(event.settlement()).isInstanceOf(Settlement.Retry.class);
            assertThat(event.message().bytes()).isEqualTo(Note.bytes("fails"));
        });
        return true;
    }

    static boolean ofQueueing(Stage stage) {
        if (stage.capabilities().redelivery()) {
            return false;
        }
        Service service = stage.service("lossy", Notes.Handler.class);
        service.start().stop();
        stage.publishForeign(Notes.PATTERN, Map.of(), Note.bytes("missed"));

        Replica later = service.start();
        stage.publishForeign(Notes.PATTERN, Map.of(), Note.bytes(Notes.MARKER));

        assertThat(later.awaitText(Notes.MARKER)).containsExactly(Notes.MARKER);
        return true;
    }

    static boolean ofDeadLetters(Stage stage) {
        if (stage.capabilities().deadLetter()) {
            return false;
        }
        Replica replica = stage.service("lossy", Notes.Handler.class)
                .running(Script.rejectWhen(call -> true))
                .start();

        stage.client(Notes.class).send("rejected");

        assertThat(replica.awaitRejected(Notes.PATTERN, 1).get(0).body()).isEqualTo(Note.json("rejected"));
        assertThatThrownBy(() -> replica.deadLetters().replayAll(Notes.PATTERN))
                .isInstanceOf(TransportUnsupportedException.class);
        return true;
    }

    static boolean ofOrder(Stage stage) {
        if (stage.has(Feature.ORDER)) {
            return false;
        }
        assertThatThrownBy(Lines.service(stage)::start).hasMessageContaining("keeps no order");
        return true;
    }

    static boolean ofBroadcasts(Stage stage) {
        if (stage.has(Feature.BROADCAST)) {
            return false;
        }
        assertThatThrownBy(stage.service("cache", BroadcastTests.Listener.class)::start)
                .hasMessageContaining("has no broadcasts");
        return true;
    }

    static boolean ofDelays(Stage stage) {
        if (stage.capabilities().redelivery()) {
            return false;
        }
        assertThatThrownBy(() -> stage.client(DelayTests.Reminders.class)).hasMessageContaining("@Delay");
        return true;
    }

    static boolean ofDrains(Stage stage) {
        if (stage.capabilities().redelivery()) {
            return false;
        }
        EventConsumer consumer =
                stage.service("lossy", Notes.Handler.class).manual().start().consumer();
        assertThatThrownBy(consumer::drainOnce)
                .isInstanceOf(TransportUnsupportedException.class)
                .hasMessageContaining("keeps no queue");
        return true;
    }
}
