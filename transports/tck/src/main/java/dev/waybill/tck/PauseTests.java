package dev.waybill.tck;

import static dev.waybill.tck.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.QueueInfo;
import dev.waybill.ReplicaInfo;
import dev.waybill.TransportUnsupportedException;
import dev.waybill.spi.Feature;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

/** An operator or the breaker can hold a queue back. */
interface PauseTests {
    private static void checkOutage(Stage stage, Service service) {
        AtomicBoolean down = new AtomicBoolean(true);
        Set<String> handled = ConcurrentHashMap.newKeySet();
        Replica replica = service.queues("pause-after-failures", 2)
                .queues("concurrency", 4)
                .retryDelay(Duration.ofMillis(20))
                .running(Script.failWhen(call -> down.get()).then(call -> handled.add(call.text())))
                .start();
        List<String> texts = Lines.mixed(5, 10);

        stage.client(Lines.class).send(texts);

        // More failures than all of them have attempts.
        await().until(() -> replica.journal().failures().size() > texts.size() * Service.MAX_ATTEMPTS);
        assertThat(replica.queues().get(Notes.PATTERN).pausedBy()).containsExactly(QueueInfo.PauseReason.BREAKER);
        assertThat(replica.application().isReady()).isTrue();
        down.set(false);
        await().until(() -> handled.containsAll(texts));
        assertThat(replica.rejected(Notes.PATTERN)).isEmpty();
        replica.awaitState(Notes.PATTERN, QueueInfo.State.RUNNING);
    }

    @Test
    default void aPauseLetsItsHandlerFinishAndLeavesTheRestToOthers(Stage stage) {
        if (Refusals.ofQueueing(stage)) {
            return;
        }
        Gate gate = stage.gate();
        Service service = stage.service("billing", Notes.Handler.class);
        Replica paused = service.running(call -> gate.pass()).start();
        Notes notes = stage.client(Notes.class);
        notes.sendAll(Note.texts("n", 20));
        paused.awaitCalls(1);

        paused.queues().pause(Notes.PATTERN);
        gate.open();

        await().untilAsserted(() -> assertThat(paused.queues().get(Notes.PATTERN))
                .isEqualTo(new QueueInfo(
                        Notes.PATTERN,
                        QueueInfo.Kind.EVENTS,
                        "default",
                        QueueInfo.State.PAUSED,
                        Set.of(QueueInfo.PauseReason.OPERATOR),
                        null,
                        0,
                        1,
                        0,
                        OptionalLong.of(19),
                        OptionalLong.of(0))));
        assertThat(paused.application().isReady()).isTrue();
        Replica other = service.running(Script.SUCCEED).start();
        other.awaitCalls(19);
        other.stop();
        notes.send("later");
        paused.queues().resume(Notes.PATTERN);
        assertThat(paused.awaitText("later")).containsExactly("n0", "later");
    }

    @Test
    default void aGroupIsPausedAndResumedThroughAnyReplica(Stage stage) {
        Service service = stage.service("billing", Notes.Handler.class).config("waybill.group-control", true);
        Replica one = service.start();
        if (!stage.has(Feature.BROADCAST)) {
            assertThatThrownBy(() -> one.queues().pauseGroup(Notes.PATTERN))
                    .isInstanceOf(TransportUnsupportedException.class);
            return;
        }
        Replica two = service.start();
        Replica stranger = stage.service("audit", Notes.Handler.class)
                .config("waybill.group-control", true)
                .start();

        one.queues().pauseGroup(Notes.PATTERN);
        two.awaitState(Notes.PATTERN, QueueInfo.State.PAUSED);
        assertThat(one.queues().get(Notes.PATTERN).state()).isEqualTo(QueueInfo.State.PAUSED);
        assertThat(stranger.queues().get(Notes.PATTERN).state()).isEqualTo(QueueInfo.State.RUNNING);
        await().untilAsserted(() -> assertThat(one.queues().replicas())
                .hasSize(2)
                .allSatisfy(replica ->
                        assertThat(replica.queues().get(0).pausedBy()).containsExactly(QueueInfo.PauseReason.OPERATOR))
                .extracting(ReplicaInfo::self)
                .containsExactly(true, false));

        two.queues().resumeGroup(Notes.PATTERN);
        one.awaitState(Notes.PATTERN, QueueInfo.State.RUNNING);
    }

    @Test
    default void anOutageMakesNoDeadLettersBehindABreaker(Stage stage) {
        if (!Refusals.ofRetries(stage)) {
            checkOutage(stage, stage.service("billing", Notes.Handler.class));
        }
    }

    @Test
    default void anOutageMakesNoDeadLettersInAnOrderedQueueEither(Stage stage) {
        if (!Refusals.ofOrder(stage)) {
            checkOutage(stage, Lines.service(stage));
        }
    }
}
