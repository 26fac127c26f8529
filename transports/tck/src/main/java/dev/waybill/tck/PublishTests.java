package dev.waybill.tck;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.EventPattern;
import dev.waybill.MessageClient;
import dev.waybill.NoRouteException;
import dev.waybill.tck.app.Application;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What a publisher is told. */
interface PublishTests {
    @Test
    default void anEventThatNoGroupDeclaredIsRefusedWhereEventsAreKept(Stage stage) {
        Unconsumed client = stage.client(Unconsumed.class);

        if (stage.capabilities().redelivery()) {
            assertThatThrownBy(() -> client.publish(new Note("lost")))
                    .isInstanceOf(NoRouteException.class)
                    .hasMessageContaining(Unconsumed.PATTERN);
        } else {
            assertThatCode(() -> client.publish(new Note("lost"))).doesNotThrowAnyException();
        }
    }

    @Test
    default void anEventMayBeDroppedWhenNoConsumerIsRequired(Stage stage) {
        Unconsumed client = stage.client(
                Unconsumed.class, Map.of("waybill.client." + Unconsumed.PATTERN + ".require-consumer", "false"));

        assertThatCode(() -> client.publish(new Note("dropped"))).doesNotThrowAnyException();
    }

    @Test
    default void inOnePipelineOnlyTheUnroutableEventsFail(Stage stage) {
        if (Refusals.ofQueueing(stage)) {
            return;
        }
        Replica replica = stage.service("billing", Notes.Handler.class).start();
        Application producer = stage.start(stage.application(Notes.class, Unconsumed.class));
        Notes notes = producer.get(Notes.class);
        Unconsumed unconsumed = producer.get(Unconsumed.class);
        List<String> texts = Note.texts("n", 100);
        List<CompletionStage<Void>> routed = new ArrayList<>();
        List<CompletionStage<Void>> unrouted = new ArrayList<>();

        for (String text : texts) {
            routed.add(notes.publishAsync(new Note(text)));
            unrouted.add(unconsumed.publishAsync(new Note(text)));
        }

        routed.forEach(Patience::resultOf);
        assertThat(unrouted).map(Patience::failureOf).hasOnlyElementsOfType(NoRouteException.class);
        assertThat(replica.awaitText("n99")).isEqualTo(texts);
    }

    @Test
    default void aPipelineLongerThanItsWindowIsConfirmedInFull(Stage stage) {
        Replica replica = stage.service("billing", Notes.Handler.class).start();
        List<String> texts = Note.texts("n", 300);

        stage.client(Notes.class, Map.of("waybill.client.max-in-flight", "8")).sendAll(texts);

        assertThat(replica.awaitText("n299")).isEqualTo(texts);
    }

    @Test
    default void threadsThatShareAClientEachKeepTheirOrder(Stage stage) {
        Replica replica = stage.service("billing", Notes.Handler.class).start();
        Notes notes = stage.client(Notes.class);
        List<List<String>> shares = Stream.of("a", "b", "c", "d")
                .map(prefix -> Note.texts(prefix, 100))
                .toList();

        shares.stream()
                .map(share -> Patience.inBackground(() -> notes.sendAll(share)))
                .toList()
                .forEach(Patience::resultOf);

        replica.awaitCalls(400);
        for (List<String> share : shares) {
            assertThat(replica.texts()).filteredOn(share::contains).isEqualTo(share);
        }
    }

    /** No test declares a queue for this. */
    @MessageClient
    interface Unconsumed {
        String PATTERN = "tck.unconsumed";

        @EventPattern(PATTERN)
        void publish(Note note);

        @EventPattern(PATTERN)
        CompletionStage<Void> publishAsync(Note note);
    }
}
