package dev.waybill;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.waybill.internal.cdi.WaybillExtension;
import dev.waybill.internal.consume.Pause;
import dev.waybill.internal.runtime.Engine;
import dev.waybill.internal.time.ManualTime;
import dev.waybill.internal.time.Timekeeper;
import dev.waybill.spi.Wire;
import dev.waybill.support.Logs;
import dev.waybill.support.TestApp;
import jakarta.enterprise.context.ApplicationScoped;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A tripped breaker slows its tries in an outage, and not for one poison event. */
class BreakerTest {
    final ManualTime time = new ManualTime();

    @AutoClose
    final Logs logs = new Logs();

    @AutoClose
    final TestApp app = new TestApp()
            .with(Timekeeper.class, time)
            .with("queue.pause-after-failures", "3")
            .with("queue.retry-delay", "1s");

    @ApplicationScoped
    static class Worker {
        final List<String> runs = new CopyOnWriteArrayList<>();

        List<String> runs() {
            return runs;
        }

        @EventPattern("job")
        void on(String job) {
            runs.add(job);
            if (job.startsWith("bad")) {
                throw new IllegalStateException("on purpose");
            }
        }
    }

    /** A second at a time, with all that is due done in between. */
    private void pass(int seconds) {
        Engine engine = app.get(WaybillExtension.class).engine();
        for (int second = 0; second <= seconds; second++) {
            time.advance(Duration.ofSeconds(second == 0 ? 0 : 1));
            app.broker().wakeReaders();
            await().pollInSameThread()
                    .pollDelay(Duration.ZERO)
                    .pollInterval(Duration.ofMillis(1))
                    .until(() -> engine.rest()
                            .filter(rests -> app.broker()
                                            .isQuiet(
                                                    time.nanoTime(),
                                                    Map.of(
                                                            rests.get(0).queue(),
                                                            rests.get(0).leased()),
                                                    rests.get(0).full()
                                                            ? Set.of(
                                                                    rests.get(0).queue())
                                                            : Set.of())
                                    && engine.rest().equals(Optional.of(rests)))
                            .isPresent());
        }
    }

    private void publish(String job) {
        app.publish("job", "\"" + job + "\"", Wire.KEY, job);
    }

    @ParameterizedTest
    @ValueSource(strings = {"false", "true"})
    void anOutageIsTriedInRotationAtTheLongestRetryDelay(String ordered) {
        List<String> runs = app.with("queue.ordered", ordered)
                .start(Worker.class)
                .get(Worker.class)
                .runs();
        IntStream.range(0, 10).forEach(i -> publish("bad" + i));

        pass(400);

        assertThat(runs).hasSizeBetween(400 / 8, 400 / 8 + 10);
        assertThat(Set.copyOf(runs)).hasSize(10);
        assertThat(app.get(DeadLetters.class).count("job")).isZero();
    }

    @ParameterizedTest
    @ValueSource(strings = {"false", "true"})
    void aPoisonEventKeepsNoHealthyOneWaitingAndStillDies(String ordered) {
        List<String> runs = app.with("queue.ordered", ordered)
                .start(Worker.class)
                .get(Worker.class)
                .runs();
        publish("bad");
        pass(100);
        assertThat(app.get(Queues.class).get("job").state()).isEqualTo(QueueInfo.State.PAUSED);

        publish("good");
        pass(0);

        assertThat(runs).endsWith("good");
        assertThat(app.get(Queues.class).get("job").state()).isEqualTo(QueueInfo.State.RUNNING);
        pass(30);
        assertThat(app.get(DeadLetters.class).count("job")).isEqualTo(1);
    }

    @Test
    void eachReasonForAPauseIsLiftedOnlyByItsOwner() {
        Queues queues = app.start(Worker.class).get(Queues.class);
        Engine engine = app.get(WaybillExtension.class).engine();
        queues.pause("job");
        engine.setPause(Pause.ALL);
        assertThat(queues.get("job").pausedBy())
                .containsExactlyInAnyOrder(QueueInfo.PauseReason.OPERATOR, QueueInfo.PauseReason.SERVER);

        engine.setPause(Pause.NONE);
        publish("good");
        pass(1);
        assertThat(app.get(Worker.class).runs()).isEmpty();

        queues.resume("job");
        pass(0);
        assertThat(app.get(Worker.class).runs()).containsExactly("good");
    }
}
