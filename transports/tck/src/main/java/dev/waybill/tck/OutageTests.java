package dev.waybill.tck;

import static dev.waybill.tck.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.MessageTimeoutException;
import dev.waybill.MessagingException;
import dev.waybill.TransportUnavailableException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.logging.Level;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** Applications outlive their broker. These tests run first, while it holds little and so restarts quickly. */
interface OutageTests {
    private static void awaitDown(Replica replica) {
        // A queue's reader may notice a moment before its transport does.
        await().atMost(Duration.ofSeconds(10)).untilAsserted(() -> {
            assertThat(replica.application().readiness().getData().orElseThrow())
                    .hasEntrySatisfying(
                            "transport default",
                            state -> assertThat(state).asString().startsWith("down"));
            assertThat(replica.application().isReady()).isFalse();
        });
    }

    @Test
    @Order(1)
    default void aLongOutageDropsReadinessKeepsTheLogSmallAndEndsByItself(Stage stage) {
        Duration connectTimeout = Duration.ofSeconds(5);
        Replica replica = stage.service("billing", Notes.Handler.class)
                .config("waybill.transport.connect-timeout", connectTimeout)
                .start();
        Notes notes = stage.client(Notes.class);
        Notes impatient = stage.client(Notes.class, Map.of("waybill.client.publish-timeout", "300ms"));
        int loggedBefore = stage.log().atLeast(Level.INFO).size();

        stage.killBroker();

        awaitDown(replica);
        assertThatThrownBy(() -> impatient.send("during"))
                .isInstanceOfAny(TransportUnavailableException.class, MessageTimeoutException.class);
        // The timeout is the longest that anything is configured to keep trying, and must bind only the start.
        await().during(connectTimeout.plusMillis(500))
                .until(() -> !replica.application().isReady());

        stage.restartBroker();

        stage.awaitAllReady();
        notes.send("after");
        assertThat(replica.awaitText("after")).containsExactly("after");
        assertThat(stage.log().atLeast(Level.INFO)).hasSizeBetween(loggedBefore + 1, loggedBefore + 20);
    }

    @Test
    @Order(2)
    default void confirmedAndRunningEventsSurviveABrokerCrash(Stage stage) {
        if (Refusals.ofQueueing(stage)) {
            return;
        }
        Gate gate = stage.gate();
        Service absent = stage.service("absent", Notes.Handler.class);
        absent.start().stop();
        Replica busy = stage.service("busy", Notes.Handler.class)
                .queues("lease", "2s")
                .running(call -> gate.pass())
                .start();
        List<String> texts = Note.texts("n", 20);
        stage.client(Notes.class).sendAll(texts);
        busy.awaitCalls(1);

        stage.killBroker();
        awaitDown(busy);
        gate.open();
        stage.restartBroker();

        assertThat(absent.start().awaitText("n19")).isEqualTo(texts);
        await().untilAsserted(() -> assertThat(busy.texts()).containsAll(texts));
    }

    @Test
    @Order(3)
    default void everythingIsRebuiltAfterARestartWithEmptyStorage(Stage stage) {
        Replica replica = stage.service("billing", Notes.Handler.class)
                .running(Script.failWhen(call -> call.text().equals("fails"))
                        .then(Script.rejectWhen(call -> call.text().equals("rejected"))))
                .start();
        Notes notes = stage.client(Notes.class);
        boolean requests = !Refusals.ofRequests(stage);
        Questions questions = stage.client(Questions.class);
        if (requests) {
            stage.service("desk", Questions.Handler.class).start();
            questions.ask("before");
        }
        notes.send("before");
        replica.awaitText("before");

        stage.killBroker();
        awaitDown(replica);
        stage.awaitNoneConnected();
        stage.restartBrokerEmpty();

        stage.awaitAllReady();
        notes.sendAll(List.of("rejected", "fails", "after"));
        replica.awaitText("after");
        List<String> dead = stage.capabilities().redelivery() ? List.of("rejected", "fails") : List.of("rejected");
        assertThat(replica.awaitRejected(Notes.PATTERN, dead.size()))
                .extracting(Rejected::body)
                .isEqualTo(dead.stream().map(Note::json).toList());
        if (requests) {
            assertThat(questions.ask("after")).isEqualTo(Questions.answerTo("after"));
        }
    }

    @Test
    @Order(4)
    default void aDeploymentFailsIfTheBrokerDoesNotAppearInTimeAndWaitsIfItDoes(Stage stage) {
        Service service = stage.service("billing", Notes.Handler.class);
        stage.killBroker();

        assertThatThrownBy(service.config("waybill.transport.connect-timeout", "300ms")::start)
                .hasStackTraceContaining(TransportUnavailableException.class.getName());

        service.config("waybill.transport.connect-timeout", "2m");
        CompletableFuture<Replica> starting = new CompletableFuture<>();
        Thread starter = new Thread(() -> starting.completeAsync(service::start, Runnable::run), "starter");
        starter.start();
        await().until(() -> starter.getState() == Thread.State.TIMED_WAITING);
        stage.restartBroker();

        Replica replica = Patience.resultOf(starting);
        stage.client(Notes.class).send("after");
        assertThat(replica.awaitText("after")).containsExactly("after");
    }

    @Test
    default void aQueueDeletedUnderItsConsumerIsRebuilt(Stage stage) {
        if (Refusals.ofQueueing(stage)) {
            return;
        }
        Service service = stage.service("billing", Notes.Handler.class);
        Replica replica = service.start();
        Notes notes = stage.client(Notes.class);
        notes.send("before");
        replica.awaitText("before");

        stage.deleteQueue(service.group(), Notes.PATTERN);

        // Readiness may be back before a poll sees it drop. What is sent ahead of the new queue is refused or lost.
        await().ignoreExceptionsInstanceOf(MessagingException.class).until(() -> {
            notes.send("after");
            return replica.texts().contains("after");
        });
        stage.awaitAllReady();
        assertThat(stage.log().atLeast(Level.WARNING)).anyMatch(entry -> entry.contains(Notes.PATTERN));
    }

    @Test
    @Order(5)
    default void aBrokerThatIsNotRequiredIsAwaitedAfterTheDeployment(Stage stage) {
        stage.killBroker();

        Replica replica = stage.service("billing", Notes.Handler.class)
                .config("waybill.transport.required", "false")
                .start();

        awaitDown(replica);
        stage.restartBroker();
        stage.awaitAllReady();
        stage.client(Notes.class).send("after");
        assertThat(replica.awaitText("after")).containsExactly("after");
    }
}
