package dev.waybill.tck;

import static dev.waybill.tck.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.Broadcast;
import dev.waybill.BroadcastGap;
import dev.waybill.EventPattern;
import dev.waybill.MessageContext;
import dev.waybill.NoRouteException;
import dev.waybill.Settlement;
import dev.waybill.spi.Wire;
import jakarta.enterprise.context.ApplicationScoped;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Test;

/** Every live replica runs a broadcast handler. */
interface BroadcastTests {
    @ApplicationScoped
    class Listener {
        @EventPattern(Notes.PATTERN)
        @Broadcast
        void on(MessageContext<Note> message, Journal journal) throws Exception {
            journal.handle(message);
        }
    }

    @Test
    default void everyReplicaHearsEachEventAndAGroupStillGetsItOnce(Stage stage) {
        if (Refusals.ofBroadcasts(stage)) {
            return;
        }
        Service cache = stage.service("cache", Listener.class);
        List<Replica> replicas = List.of(
                cache.start(),
                cache.start(),
                stage.service("billing", Notes.Handler.class).start());
        List<String> texts = Note.texts("n", 500);

        stage.client(Notes.class).sendAll(texts);

        for (Replica replica : replicas) {
            assertThat(replica.awaitText("n499")).isEqualTo(texts);
            assertThat(replica.journal().gaps()).isEmpty();
        }
    }

    @Test
    default void aListenerCountsAsAConsumerOnlyWhileItListens(Stage stage) {
        if (Refusals.ofBroadcasts(stage)) {
            return;
        }
        Service cache = stage.service("cache", Listener.class);
        Replica replica = cache.start();
        Notes notes = stage.client(Notes.class);
        notes.send("heard");
        replica.awaitText("heard");

        replica.stop();

        if (stage.capabilities().redelivery()) {
            await().untilAsserted(
                            () -> assertThatThrownBy(() -> notes.send("missed")).isInstanceOf(NoRouteException.class));
        }
        Replica later = cache.start();
        notes.send(Notes.MARKER);
        assertThat(later.awaitText(Notes.MARKER)).containsExactly(Notes.MARKER);
    }

    @Test
    default void aFailureIsRetriedInItsReplicaAndIsThenUndeliverable(Stage stage) {
        if (Refusals.ofBroadcasts(stage)) {
            return;
        }
        Service cache = stage.service("cache", Listener.class);
        Replica healthy = cache.start();
        Replica failing = cache.running(Script.failWhen(call -> call.text().equals("fails")))
                .start();

        stage.client(Notes.class).sendAll(List.of("fails", Notes.MARKER));

        await().until(() -> !failing.journal().undeliverable().isEmpty());
        assertThat(failing.calls())
                .filteredOn(call -> call.text().equals("fails"))
                .extracting(Call::attempt)
                .containsExactly(1, 2, 3);
        assertThat(failing.journal().undeliverable())
                .singleElement()
                .matches(event -> event.settlement() instanceof Settlement.Dead);
        failing.awaitText(Notes.MARKER);
        assertThat(healthy.awaitText(Notes.MARKER)).containsExactly("fails", Notes.MARKER);
    }

    @Test
    default void aListenerWaitsForAnEventsTime(Stage stage) {
        if (Refusals.ofBroadcasts(stage)) {
            return;
        }
        Map<String, Instant> ran = new ConcurrentHashMap<>();
        Replica replica = stage.service("cache", Listener.class)
                .running(call -> ran.put(call.text(), Instant.now()))
                .start();
        Instant due = Instant.ofEpochMilli(System.currentTimeMillis() + 1000);

        stage.publishForeign(
                Notes.PATTERN,
                Map.of(Wire.NOT_BEFORE, Long.toString(due.plusSeconds(3600).toEpochMilli())),
                Note.bytes("hour"));
        stage.publishForeign(
                Notes.PATTERN, Map.of(Wire.NOT_BEFORE, Long.toString(due.toEpochMilli())), Note.bytes("soon"));

        await().until(() -> ran.containsKey("soon"));
        assertThat(ran.get("soon")).isAfterOrEqualTo(due);
        assertThat(replica.texts()).containsExactly("soon");
    }

    @Test
    default void aGapIsReportedOnceTheReplicaListensAgain(Stage stage) {
        if (Refusals.ofBroadcasts(stage)) {
            return;
        }
        Replica replica = stage.service("cache", Listener.class).start();

        replica.queues().pause(Notes.PATTERN);
        stage.client(Notes.class, Map.of("waybill.client.require-consumer", "false"))
                .send("paused");
        replica.queues().resume(Notes.PATTERN);
        await().until(() ->
                !replica.calls().isEmpty() || !replica.journal().gaps().isEmpty());
        int before = replica.journal().gaps().size();
        stage.killBroker();
        stage.awaitNoneConnected();
        stage.restartBroker();

        await().until(() -> replica.journal().gaps().size() > before);
        stage.client(Notes.class).send("after");
        replica.awaitText("after");
        assertThat(replica.journal().gaps()).containsOnly(new BroadcastGap(Notes.PATTERN));
    }
}
