package dev.waybill.tck;

import static dev.waybill.tck.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.Delay;
import dev.waybill.EventPattern;
import dev.waybill.MessageClient;
import dev.waybill.Reasons;
import dev.waybill.RetryLater;
import dev.waybill.spi.Wire;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** An event never runs before its time, and uses no attempt by waiting. */
interface DelayTests {
    @MessageClient
    interface Reminders {
        @EventPattern(Notes.PATTERN)
        void after(Note note, @Delay @Nullable Duration delay);

        @EventPattern(Notes.PATTERN)
        void at(Note note, @Delay Instant time);
    }

    /** Records when each note ran. */
    private static Script recordIn(Map<String, Instant> ran) {
        return call -> ran.put(call.text(), Instant.now());
    }

    private static void checkDelays(Stage stage, Service service) {
        Map<String, Instant> ran = new ConcurrentHashMap<>();
        Replica replica = service.running(recordIn(ran)).start();
        Reminders reminders = stage.client(Reminders.class);
        Instant soon = Instant.now().plusMillis(2500);

        reminders.after(new Note("year"), Duration.ofDays(365));
        reminders.after(new Note("hour"), Duration.ofHours(1));
        reminders.at(new Note("soon"), soon);
        reminders.after(new Note("null"), null);
        reminders.at(new Note("past"), Instant.EPOCH);

        assertThat(replica.awaitText("soon")).containsExactlyInAnyOrder("null", "past", "soon");
        await().until(() -> ran.containsKey("soon"));
        assertThat(ran.get("soon")).isAfterOrEqualTo(soon);
        assertThat(replica.calls()).allMatch(call -> call.attempt() == 1);
        await().untilAsserted(() ->
                assertThat(replica.queues().get(Notes.PATTERN).inHand()).isZero());
    }

    @Test
    default void aDelayedEventRunsAtItsTimeAndWaitsBehindNoLongerOne(Stage stage) {
        if (!Refusals.ofDelays(stage)) {
            checkDelays(stage, stage.service("billing", Notes.Handler.class));
        }
    }

    @Test
    default void aDelayedEventHoldsUpNoOtherOfItsKey(Stage stage) {
        if (!Refusals.ofOrder(stage)) {
            checkDelays(stage, Lines.service(stage));
        }
    }

    @Test
    @Tag("extended")
    default void aLongerDelaySurvivesItsReplicaAndItsBroker(Stage stage) {
        if (Refusals.ofDelays(stage)) {
            return;
        }
        Map<String, Instant> ran = new ConcurrentHashMap<>();
        Service service = stage.service("billing", Notes.Handler.class).running(recordIn(ran));
        Replica first = service.start();
        Reminders reminders = stage.client(Reminders.class);
        // Long enough for a transport to take it in several steps.
        Instant due = Instant.now().plusSeconds(31);
        reminders.at(new Note("due"), due);
        reminders.after(new Note(Notes.MARKER), null);
        first.awaitText(Notes.MARKER);
        first.stop();

        stage.killBroker();
        stage.restartBroker();
        Replica second = service.start();

        await().until(() -> ran.containsKey("due"));
        assertThat(ran.get("due")).isAfterOrEqualTo(due);
        assertThat(second.calls()).filteredOn(call -> call.text().equals("due")).allMatch(call -> call.attempt() == 1);
    }

    @Test
    default void retryLaterWaitsItsOwnDelayAndUsesNoAttempt(Stage stage) {
        if (Refusals.ofRetries(stage)) {
            return;
        }
        Duration delay = Duration.ofMillis(700);
        AtomicInteger runs = new AtomicInteger();
        Replica replica = stage.service("billing", Notes.Handler.class)
                .queues("max-attempts", 2)
                .running(call -> {
                    int run = runs.incrementAndGet();
                    if (run == 1) {
                        throw new IllegalStateException("failing on purpose");
                    } else if (run < 4) {
                        throw new IllegalStateException(new RetryLater(delay));
                    }
                })
                .start();

        stage.client(Notes.class).send("limited");

        List<Call> calls = replica.awaitCalls(4);
        assertThat(calls).extracting(Call::attempt).containsExactly(1, 2, 2, 2);
        assertThat(List.of(calls.get(2).since(calls.get(1)), calls.get(3).since(calls.get(2))))
                .allMatch(wait -> wait.compareTo(Patience.about(delay)) >= 0);
        assertThat(replica.journal().failures()).hasSize(1);
    }

    @Test
    default void aDueTimeThatMakesNoSenseIsRejectedByName(Stage stage) {
        Replica replica = stage.service("billing", Notes.Handler.class).start();

        for (String time : List.of("tomorrow", "2030-01-01T00:00:00Z", "9223372036854775807", "1e3")) {
            stage.publishForeign(Notes.PATTERN, Map.of(Wire.NOT_BEFORE, time), Note.bytes("bad"));
        }
        for (String time : List.of("-9223372036854775808", "0", "1700000000")) {
            stage.publishForeign(Notes.PATTERN, Map.of(Wire.NOT_BEFORE, time), Note.bytes("past"));
        }

        assertThat(replica.awaitRejected(Notes.PATTERN, 4)).allSatisfy(rejected -> {
            assertThat(rejected.reason()).isEqualTo(Reasons.INVALID_PAYLOAD);
            assertThat(rejected.error()).contains(Wire.NOT_BEFORE);
        });
        assertThat(replica.awaitCalls(3)).extracting(Call::text).containsOnly("past");
    }
}
