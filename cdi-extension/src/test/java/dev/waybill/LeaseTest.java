package dev.waybill;

import static dev.waybill.support.Background.SOON;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.waybill.internal.time.ManualTime;
import dev.waybill.internal.time.Timekeeper;
import dev.waybill.support.Background;
import dev.waybill.support.Logs;
import dev.waybill.support.Probe;
import dev.waybill.support.Shop;
import dev.waybill.support.Shop.Run;
import dev.waybill.support.TestApp;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class LeaseTest {
    private static final Duration LEASE = Duration.ofSeconds(4);

    final ManualTime time = new ManualTime();
    final Probe probe = new Probe(time);

    @AutoClose
    final TestApp app = configured(probe.under(new TestApp()));

    @AutoClose
    final TestApp rival = configured(app.replica());

    final CountDownLatch release = new CountDownLatch(1);

    final AtomicInteger renewed = new AtomicInteger();
    EventConsumer consumer;

    private TestApp configured(TestApp base) {
        return base.with(Timekeeper.class, time)
                .with("queue.autostart", "false")
                .with("queue.lease", "4s");
    }

    @AfterEach
    void letHandlersGo() {
        release.countDown();
    }

    /** Twenty quick events widen the window; then one blocks, with four waiting behind it. */
    private void holdFive() {
        app.script.step = message -> {
            if (message.payload().id() == 21) {
                release.await();
            }
        };
        AtomicInteger settled = new AtomicInteger();
        probe.after = (transport, method, arguments) -> {
            if (method.equals("renew")) {
                renewed.addAndGet(((List<?>) arguments[0]).size());
            } else if (method.equals("settle")) {
                settled.addAndGet(((List<?>) arguments[0]).size());
            }
        };
        app.start(Shop.BEANS).get(Shop.Calls.class).create(25);
        rival.start(Shop.BEANS);
        consumer = app.get(Consumers.class).create();
        consumer.start();
        app.script.awaitSeen(Run.class, 21);
        long reads = probe.count("read");
        await().until(() -> settled.get() == 20 && probe.count("read") > reads + 1);
    }

    private void passSeconds(int seconds, int held) {
        for (int i = 0; i < seconds; i++) {
            int before = renewed.get();
            time.advance(Duration.ofSeconds(1));
            await().until(() -> renewed.get() >= before + held);
        }
    }

    private DrainSummary rivalDrains() {
        return rival.get(Consumers.class).create().drainOnce();
    }

    @Test
    void runningAndWaitingMessagesAreRenewedUntilTheySettle() {
        holdFive();

        passSeconds(20, 5);

        assertThat(rivalDrains().delivered()).isZero();
        release.countDown();
        assertThat(app.script.awaitSeen(Run.class, 25)).allMatch(run -> run.attempt() == 1);
    }

    @Test
    void aStopRenewsRunningMessagesAndReleasesWaitingOnesUncounted() {
        holdFive();
        CompletableFuture<Void> stop = Background.waiting(consumer::stop);
        await().until(() -> probe.count("release") == 1);

        passSeconds(20, 1);

        rivalDrains();
        assertThat(rival.script.seen(Run.class))
                .containsExactly(new Run(22, 1), new Run(23, 1), new Run(24, 1), new Run(25, 1));
        release.countDown();
        assertThat(stop).succeedsWithin(SOON);
    }

    @Test
    void aHolderThatLostItsLeaseNeitherSettlesNorRenewsNorStarts() {
        holdFive();
        CountDownLatch paused = new CountDownLatch(1);
        AtomicBoolean readerIsPaused = new AtomicBoolean();
        probe.hook = (transport, method, arguments) -> {
            if (method.equals("read")) {
                readerIsPaused.set(true);
                paused.await();
            }
        };
        await().untilTrue(readerIsPaused);
        rival.script.step = message -> {
            throw new IOException();
        };

        time.jump(LEASE.plusSeconds(1));
        assertThat(rivalDrains()).isEqualTo(new DrainSummary(5, 5, 0, true));
        assertThat(rival.script.seen(Run.class)).allMatch(run -> run.attempt() == 2);
        try (Logs logs = new Logs()) {
            // The supervisor may have set the overdue timer again, for its next millisecond.
            time.advance(Duration.ofMillis(1));
            await().until(() -> logs.lines().stream()
                    .anyMatch(line -> line.contains("5 messages of billing.orders.created outlived their lease")));
        }
        long settles = probe.count("settle");
        release.countDown();
        paused.countDown();
        long reads = probe.count("read");
        await().until(() -> probe.count("read") > reads + 1);
        consumer.stop();

        assertThat(app.script.seen(Run.class)).hasSize(21);
        assertThat(probe.count("settle")).isEqualTo(settles);
        time.advance(Duration.ofSeconds(2));
        assertThat(rivalDrains().delivered()).isEqualTo(5);
    }

    @Test
    void aLateSettlementIsFencedOut() {
        rival.start(Shop.BEANS).script.step = message -> {
            throw new PermanentFailure("the rival's verdict");
        };
        app.script.step = message -> {
            time.jump(LEASE.plusSeconds(1));
            app.script.note(Background.call(this::rivalDrains).get());
            throw new IOException("too late to matter");
        };
        app.start(Shop.BEANS).get(Shop.Calls.class).create(1);

        DrainSummary own = app.get(Consumers.class).create().drainOnce();

        assertThat(List.of(own.delivered(), own.retried())).containsExactly(0L, 0L);
        assertThat(app.script.seen(DrainSummary.class)).containsExactly(new DrainSummary(1, 0, 1, true));
        time.advance(Duration.ofMinutes(1));
        assertThat(rivalDrains().delivered()).isZero();
    }

    @Test
    void whatWaitsBehindAStalledHandlerGoesBackToTheQueue() {
        holdFive();

        passSeconds(60, 5);
        passSeconds(2, 1);

        await().untilAsserted(() -> {
            rivalDrains();
            assertThat(rival.script.seen(Run.class)).hasSize(4).allMatch(run -> run.attempt() == 1);
        });
    }
}
