package dev.waybill;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.internal.time.ManualTime;
import dev.waybill.internal.time.Timekeeper;
import dev.waybill.support.Crashes;
import dev.waybill.support.Probe;
import dev.waybill.support.Shop;
import dev.waybill.support.Shop.Run;
import dev.waybill.support.TestApp;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class PacingTest {
    final ManualTime time = new ManualTime();
    final Probe probe = new Probe(time);

    @AutoClose
    final TestApp app = probe.under(new TestApp())
            .with(Timekeeper.class, time)
            .with("queue.autostart", "false")
            .with("queue.lease", "1d");

    final List<Integer> windows = new CopyOnWriteArrayList<>();
    final List<Integer> reads = new CopyOnWriteArrayList<>();

    @BeforeEach
    void watch() {
        probe.hook = (transport, method, arguments) -> {
            if (method.equals("limit") || method.equals("read")) {
                (method.equals("limit") ? windows : reads).add((Integer) arguments[0]);
            }
        };
    }

    private DrainSummary drain(int events, int padding) {
        app.start(Shop.BEANS);
        for (int id = 1; id <= events; id++) {
            app.publish(Shop.CREATED, "{\"id\":" + id + "}" + " ".repeat(padding));
        }
        return app.get(Consumers.class).create().drainOnce(Duration.ofDays(1));
    }

    @Test
    void quickHandlersWidenTheWindowUpToThePrefetch() {
        app.with("queue.prefetch", "300");

        assertThat(drain(5000, 0).delivered()).isEqualTo(5000);
        assertThat(windows).startsWith(1).endsWith(300).isSorted();
        assertThat(reads).allMatch(max -> max <= 300).hasSizeLessThan(200);
    }

    @Test
    void aSlowReplicaHoardsNothing() {
        app.script.step = message -> time.advance(Duration.ofSeconds(2));

        assertThat(drain(50, 0).delivered()).isEqualTo(50);
        assertThat(windows).containsExactly(1);
    }

    @Test
    void largeMessagesNarrowTheWindow() {
        app.with("queue.max-buffered", "1MiB").with("queue.concurrency", "64");

        assertThat(drain(200, 100_000).delivered()).isEqualTo(200);
        assertThat(windows).startsWith(1).endsWith(10).allMatch(window -> window <= 10);
    }

    @Test
    void aQueueHoldsOneMessageAtATimeUntilASuspectIsCleared() {
        app.with("queue.concurrency", "4")
                .start(Shop.BEANS)
                .get(Shop.Calls.class)
                .create(100);
        Crashes.holdAndDie(app, time, Shop.CREATED, false, 5);
        app.script.step = message -> app.script.note(List.of(message.payload().id(), windows.get(windows.size() - 1)));

        assertThat(app.get(Consumers.class).create().drainOnce().delivered()).isEqualTo(100);

        assertThat(app.script.journal()).startsWith(new Run(1, 6), List.of(1L, 1), new Run(2, 1), List.of(2L, 1));
        assertThat(windows).startsWith(4, 1).last().matches(window -> window >= 4);
    }
}
