package dev.waybill;

import static dev.waybill.support.Background.SOON;
import static dev.waybill.support.Shop.CREATED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.waybill.internal.time.ManualTime;
import dev.waybill.internal.time.Timekeeper;
import dev.waybill.support.Background;
import dev.waybill.support.Probe;
import dev.waybill.support.Script;
import dev.waybill.support.Shop;
import dev.waybill.support.Shop.Run;
import dev.waybill.support.TestApp;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class ConsumerHandleTest {
    final ManualTime time = new ManualTime();
    final Probe probe = new Probe(time);

    @AutoClose
    final TestApp app = probe.under(new TestApp()).with(Timekeeper.class, time).with("queue.autostart", "false");

    final Script script = app.script;
    final CountDownLatch release = new CountDownLatch(1);

    @AfterEach
    void letHandlersGo() {
        release.countDown();
    }

    private EventConsumer handleOver(int events) {
        app.start(Shop.BEANS).get(Shop.Calls.class).create(events);
        return app.get(Consumers.class).create();
    }

    @Test
    void makingAHandleCallsNoBroker() {
        Consumers consumers = app.start(Shop.BEANS).get(Consumers.class);
        List<String> before = List.copyOf(probe.calls);

        consumers.create();
        consumers.create(CREATED);

        assertThat(probe.calls).isEqualTo(before).contains("default declare").doesNotContain("default source");
        assertThatThrownBy(() -> consumers.create(Shop.GET))
                .hasMessageContaining("'order.get' is no active event pattern");
    }

    @Test
    void withoutAutostartARequestQueueIsNotServed() {
        handleOver(0).start();

        assertThatThrownBy(() -> app.get(Shop.Calls.class).get(new Shop.Order(1)))
                .isInstanceOf(NoRouteException.class);
    }

    @Test
    void startIsIdempotentAndKeepsQueueOrder() {
        EventConsumer consumer = handleOver(500);
        consumer.start();
        consumer.start();

        assertThat(script.awaitSeen(Run.class, 500)).extracting(Run::id).isSorted();
        assertThat(probe.count("source")).isEqualTo(1);
    }

    @Test
    void anIdleLoopBlocksAtTheBroker() {
        probe.hook = (transport, method, arguments) -> {
            if (method.equals("read")) {
                script.note(arguments[1]);
            }
        };
        handleOver(0).start();

        await().until(() -> !script.journal().isEmpty());
        assertThat(script.seen(Duration.class)).allMatch(wait -> wait.toMillis() >= 100);
    }

    @Test
    void aStoppedHandleStaysStopped() {
        EventConsumer consumer = handleOver(1);
        consumer.stop();
        consumer.start();
        consumer.stop();

        assertThat(probe.count("source")).isZero();
        assertThatThrownBy(consumer::drainOnce)
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContaining("is stopped");
    }

    @Test
    void aStartedHandleCannotDrain() {
        EventConsumer consumer = handleOver(0);
        consumer.start();

        assertThatThrownBy(consumer::drainOnce)
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContaining("is started");
    }

    @Test
    void aDrainingHandleCanNeitherStartNorDrainUntilThePassEnds() {
        script.step = message -> release.await();
        EventConsumer consumer = handleOver(1);
        CompletableFuture<DrainSummary> drain = Background.call(consumer::drainOnce);
        script.awaitSeen(Run.class, 1);

        assertThatThrownBy(consumer::start)
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContaining("is draining");
        assertThatThrownBy(consumer::drainOnce)
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContaining("is draining");

        release.countDown();
        assertThat(drain).succeedsWithin(SOON).isEqualTo(new DrainSummary(1, 0, 0, true));
        app.get(Shop.Calls.class).create(1);
        consumer.start();
        script.awaitSeen(Run.class, 2);
    }

    @Test
    void stopReleasesUnstartedEventsAtOnceAndAwaitsRunningOnes() {
        script.step = message -> {
            if (message.payload().id() == 50 && message.attempt() == 1) {
                release.await();
            }
        };
        EventConsumer consumer = handleOver(100);
        consumer.start();
        script.awaitSeen(Run.class, 50);

        CompletableFuture<Void> first = Background.waiting(consumer::stop);
        CompletableFuture<Void> second = Background.waiting(consumer::stop);
        EventConsumer other = app.get(Consumers.class).create();
        other.start();

        assertThat(script.awaitSeen(Run.class, 100))
                .allMatch(run -> run.attempt() == 1)
                .doesNotHaveDuplicates();
        assertThat(List.of(first, second)).noneMatch(CompletableFuture::isDone);
        other.stop();
        release.countDown();
        assertThat(CompletableFuture.allOf(first, second)).succeedsWithin(SOON);
        assertThat(probe.count("closeSource")).isEqualTo(2);
        time.advance(Duration.ofMinutes(1));
        assertThat(time.pendingTasks()).isZero();
        assertThat(app.get(Consumers.class).create().drainOnce().delivered()).isZero();
    }

    @Test
    void stopFromAHandlerOnlySignals() {
        EventConsumer consumer = handleOver(3);
        script.step = message -> {
            consumer.stop();
            script.note("returned");
        };

        assertThat(consumer.drainOnce()).isEqualTo(new DrainSummary(1, 0, 0, false));
        assertThat(script.journal()).containsExactly(new Run(1, 1), "returned");
    }

    @Test
    void shutdownStopsHandles() {
        EventConsumer running = handleOver(0);
        EventConsumer unused = app.get(Consumers.class).create();
        running.start();

        app.close();
        unused.start();

        assertThat(List.of(probe.count("source"), probe.count("closeSource"))).containsExactly(1L, 1L);
        assertThatThrownBy(unused::drainOnce).isInstanceOf(IllegalStateException.class);
    }
}
