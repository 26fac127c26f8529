package dev.waybill.tck;

import static dev.waybill.tck.Patience.await;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.waybill.EventPattern;
import dev.waybill.MessageContext;
import dev.waybill.spi.Wire;
import jakarta.enterprise.context.ApplicationScoped;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Who gets an event, and in what order. */
interface EventTests {
    @Test
    default void anEventReachesItsHandlerWithItsMetadata(Stage stage) {
        Replica replica = stage.service("billing", Notes.Handler.class, Notes.HandlerV2.class)
                .start();
        Notes notes = stage.client(Notes.class);

        notes.send("first");
        notes.publishV2(new Note("second"));

        List<Call> calls = replica.awaitCalls(2);
        assertThat(calls)
                .extracting(Call::text, Call::pattern, Call::version, Call::attempt, Call::deadline)
                .containsExactly(
                        tuple("first", Notes.PATTERN, 1, 1, Optional.empty()),
                        tuple("second", Notes.PATTERN, 2, 1, Optional.empty()));
        assertThat(calls).extracting(Call::id).doesNotContainNull().doesNotHaveDuplicates();
        assertThat(calls.get(0).headers().header(Wire.CONTENT_TYPE)).isEqualTo("application/json");
    }

    @Test
    default void everyGroupGetsEveryEvent(Stage stage) {
        Replica billing = stage.service("billing", Notes.Handler.class).start();
        Replica shipping = stage.service("shipping", Notes.Handler.class).start();
        List<String> texts = Note.texts("n", 50);

        stage.client(Notes.class).sendAll(texts);

        assertThat(billing.awaitText("n49")).isEqualTo(texts);
        assertThat(shipping.awaitText("n49")).isEqualTo(texts);
    }

    @Test
    default void replicasCompeteForEventsUnlessALossyTransportBroadcasts(Stage stage) {
        Gate gate = stage.gate();
        Service service = stage.service("billing", Notes.Handler.class).running(call -> gate.pass());
        if (stage.capabilities().redelivery()) {
            assertThat(stage.replicasCompete())
                    .as("replicas of a queue compete")
                    .isTrue();
            service.queues("prefetch", 5);
        }
        Replica one = service.start();
        Replica other = service.start();
        List<String> texts = Note.texts("n", 100);
        int copies = stage.replicasCompete() ? 1 : 2;

        stage.client(Notes.class).sendAll(texts);
        one.awaitCalls(1);
        other.awaitCalls(1);
        gate.open();

        await().until(() -> one.calls().size() + other.calls().size() >= copies * texts.size());
        one.stop();
        other.stop();
        if (stage.replicasCompete()) {
            assertThat(Stream.concat(one.texts().stream(), other.texts().stream()))
                    .containsExactlyInAnyOrderElementsOf(texts);
        } else {
            assertThat(List.of(one.texts(), other.texts())).containsExactly(texts, texts);
        }
    }

    @Test
    default void eventsStartInOrderAtConcurrencyOne(Stage stage) {
        Replica replica = stage.service("billing", Notes.Handler.class).start();
        List<String> texts = Note.texts("n", 900);

        stage.client(Notes.class).sendAll(texts);

        replica.awaitCalls(texts.size());
        assertThat(replica.texts()).isEqualTo(texts);
    }

    @Test
    default void asManyHandlersRunAtOnceAsConcurrencyAllows(Stage stage) {
        CyclicBarrier together = new CyclicBarrier(8);
        AtomicInteger running = new AtomicInteger();
        AtomicInteger most = new AtomicInteger();
        Replica replica = stage.service("billing", Notes.Handler.class)
                .queues("concurrency", 8)
                .running(call -> {
                    most.accumulateAndGet(running.incrementAndGet(), Math::max);
                    together.await(Patience.LIMIT.toSeconds(), SECONDS);
                    running.decrementAndGet();
                })
                .start();

        stage.client(Notes.class).sendAll(Note.texts("n", 32));

        replica.awaitCalls(32);
        replica.stop();
        assertThat(most).hasValue(8);
        assertThat(replica.journal().failures()).isEmpty();
    }

    @Test
    default void aPatternDoesNotCatchLongerOnesThatBeginWithIt(Stage stage) {
        Replica shorter = stage.service("shorter", Notes.Handler.class).start();
        Replica longer = stage.service("longer", LongerHandler.class).start();

        stage.publishForeign(LongerHandler.PATTERN, Map.of(), Note.bytes("long"));
        stage.publishForeign(Notes.PATTERN, Map.of(), Note.bytes("short"));
        stage.publishForeign(LongerHandler.PATTERN, Map.of(), Note.bytes(Notes.MARKER));

        assertThat(shorter.awaitText("short")).containsExactly("short");
        assertThat(longer.awaitText(Notes.MARKER)).containsExactly("long", Notes.MARKER);
        assertThat(shorter.rejected(Notes.PATTERN)).isEmpty();
    }

    @Test
    default void eventsAreKeptWhileTheirConsumerIsDown(Stage stage) {
        if (Refusals.ofQueueing(stage)) {
            return;
        }
        Service service = stage.service("billing", Notes.Handler.class);
        service.start().stop();
        List<String> texts = Note.texts("n", 20);

        stage.client(Notes.class).sendAll(texts);

        assertThat(service.start().awaitText("n19")).isEqualTo(texts);
    }

    @Test
    default void handledEventsDoNotReturnToTheNextReplica(Stage stage) {
        Service service = stage.service("billing", Notes.Handler.class);
        Replica first = service.start();
        Notes notes = stage.client(Notes.class);
        notes.sendAll(Note.texts("n", 200));
        first.awaitCalls(200);
        first.stop();

        Replica next = service.start();
        notes.send(Notes.MARKER);

        assertThat(next.awaitText(Notes.MARKER)).containsExactly(Notes.MARKER);
    }

    @Test
    default void onlyALossyTransportDemandsAnUndeliverableObserver(Stage stage) {
        Service service = stage.service("billing", Notes.Handler.class);

        if (stage.capabilities().lossless()) {
            assertThat(service.startUnobserved().application().isReady()).isTrue();
        } else {
            assertThatThrownBy(service::startUnobserved).hasStackTraceContaining("Undeliverable");
        }
    }

    @ApplicationScoped
    class LongerHandler {
        static final String PATTERN = Notes.PATTERN + ".more";

        @EventPattern(PATTERN)
        void on(MessageContext<Note> message, Journal journal) throws Exception {
            journal.handle(message);
        }
    }
}
