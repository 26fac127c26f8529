package dev.waybill.tck;

import static dev.waybill.tck.Patience.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.waybill.EventPattern;
import dev.waybill.MessageClient;
import dev.waybill.MessageContext;
import dev.waybill.QueueInfo;
import dev.waybill.Reasons;
import dev.waybill.spi.Feature;
import dev.waybill.spi.Wire;
import jakarta.enterprise.context.ApplicationScoped;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import org.assertj.core.groups.Tuple;
import org.junit.jupiter.api.Test;

/** Patterns on one topic share a queue. */
interface TopicTests {
    String TOPIC = "tck.orders";
    String CREATED = "tck.orders.created";
    String CANCELLED = "tck.orders.cancelled";

    @MessageClient
    interface Orders {
        @EventPattern(value = CREATED, topic = TOPIC)
        CompletionStage<Void> created(Note note);

        @EventPattern(value = CANCELLED, topic = TOPIC)
        CompletionStage<Void> cancelled(Note note);

        @EventPattern(value = "tck.orders.shipped", topic = TOPIC, version = 3)
        void shipped(Note note);
    }

    @MessageClient
    interface OrdersBefore {
        @EventPattern(CREATED)
        void created(Note note);
    }

    @ApplicationScoped
    class OnTopic {
        @EventPattern(value = CREATED, topic = TOPIC)
        void created(MessageContext<Note> message, Journal journal) throws Exception {
            journal.handle(message);
        }

        @EventPattern(value = CANCELLED, topic = TOPIC)
        void cancelled(MessageContext<Note> message, Journal journal) throws Exception {
            journal.handle(message);
        }
    }

    @ApplicationScoped
    class BeforeTopic {
        @EventPattern(CREATED)
        void created(MessageContext<Note> message, Journal journal) throws Exception {
            journal.handle(message);
        }
    }

    @ApplicationScoped
    class Audit {
        @EventPattern(value = TOPIC, topic = TOPIC)
        void any(MessageContext<Note> message, Journal journal) throws Exception {
            journal.handle(message);
        }
    }

    @Test
    default void aTopicsPatternsArriveInTheOrderOfTheirSends(Stage stage) {
        Replica billing = stage.service("billing", OnTopic.class).start();
        Replica audit = stage.service("audit", Audit.class).start();
        Orders orders = stage.client(Orders.class);
        List<Tuple> expected = new ArrayList<>();
        List<CompletionStage<Void>> sends = new ArrayList<>();

        for (String text : Note.texts("n", 50)) {
            sends.add(orders.created(new Note(text)));
            sends.add(orders.cancelled(new Note(text)));
            expected.addAll(List.of(tuple(CREATED, text), tuple(CANCELLED, text)));
        }
        sends.forEach(Patience::resultOf);

        assertThat(billing.awaitCalls(100))
                .extracting(Call::pattern, Call::text)
                .isEqualTo(expected);
        assertThat(audit.awaitCalls(100)).extracting(Call::pattern, Call::text).isEqualTo(expected);
    }

    @Test
    default void aPatternWithNoHandlerIsUnhandledUnlessIgnoredOrAudited(Stage stage) {
        Replica strict = stage.service("strict", OnTopic.class).start();
        Replica lenient = stage.service("lenient", OnTopic.class)
                .queues(TOPIC + ".ignore", "*")
                .start();
        Replica audit = stage.service("audit", Audit.class).start();
        Orders orders = stage.client(Orders.class);

        orders.shipped(new Note("shipped"));
        Patience.resultOf(orders.created(new Note(Notes.MARKER)));

        assertThat(strict.awaitRejected(TOPIC, 1).get(0).reason()).isEqualTo(Reasons.UNHANDLED);
        assertThat(lenient.awaitText(Notes.MARKER)).containsExactly(Notes.MARKER);
        assertThat(lenient.rejected(TOPIC)).isEmpty();
        assertThat(audit.awaitCalls(1).get(0))
                .extracting(Call::pattern, Call::version)
                .containsExactly("tck.orders.shipped", 3);
    }

    @Test
    default void aRetryAndACloudEventKeepTheirPatternOnATopic(Stage stage) {
        if (Refusals.ofRetries(stage)) {
            return;
        }
        Replica replica = stage.service("billing", OnTopic.class)
                .running(Script.failWhen(call -> call.attempt() == 1))
                .start();

        Patience.resultOf(stage.client(Orders.class).cancelled(new Note("own")));
        stage.publishForeign(
                TOPIC,
                Map.of(Wire.CONTENT_TYPE, "application/cloudevents+json"),
                ("{\"specversion\":\"1.0\",\"id\":\"1\",\"source\":\"/shop\",\"partitionkey\":\"k\",\"type\":\""
                                + CREATED + "\",\"data\":" + Note.json("foreign") + "}")
                        .getBytes(UTF_8));

        assertThat(replica.awaitCalls(4))
                .filteredOn(call -> call.attempt() == 2)
                .extracting(Call::pattern, Call::text, Call::key)
                .containsExactlyInAnyOrder(tuple(CANCELLED, "own", null), tuple(CREATED, "foreign", "k"));
    }

    @Test
    default void aPatternThatMovesOntoATopicKeepsItsOwnQueueUntilThatIsRetired(Stage stage) {
        if (Refusals.ofQueueing(stage)) {
            return;
        }
        stage.service("billing", BeforeTopic.class).start().stop();
        OrdersBefore before = stage.client(OrdersBefore.class);
        before.created(new Note("waiting"));

        Service service = stage.service("billing", OnTopic.class);
        Replica replica = service.start();
        before.created(new Note("late"));
        Patience.resultOf(stage.client(Orders.class).created(new Note("new")));

        assertThat(replica.awaitCalls(3)).extracting(Call::text).containsExactlyInAnyOrder("waiting", "late", "new");
        replica.deadLetters().retire(service.group(), CREATED);
        await().untilAsserted(() -> assertThat(replica.queues().list())
                .extracting(QueueInfo::name)
                .containsExactlyInAnyOrderElementsOf(
                        stage.has(Feature.LOOK_UP) ? List.of(TOPIC) : List.of(TOPIC, CREATED, CANCELLED)));
        stage.awaitAllReady();
    }
}
