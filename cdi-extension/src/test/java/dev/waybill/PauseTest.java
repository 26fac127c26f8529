package dev.waybill;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.waybill.internal.cdi.WaybillExtension;
import dev.waybill.internal.consume.Pause;
import dev.waybill.internal.runtime.Engine;
import dev.waybill.support.Shop;
import dev.waybill.support.Shop.Order;
import dev.waybill.support.Shop.Run;
import dev.waybill.support.TestApp;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** What a server's suspension does to consumers. */
class PauseTest {
    @AutoClose
    final TestApp app = new TestApp();

    final CountDownLatch finish = new CountDownLatch(1);

    private Engine engine() {
        return app.get(WaybillExtension.class).engine();
    }

    private Shop.Calls startWithOneRunning() {
        app.script.step = message -> finish.await();
        Shop.Calls calls = app.start(Shop.BEANS).get(Shop.Calls.class);
        calls.create(5);
        app.script.awaitSeen(Run.class, 1);
        return calls;
    }

    @Test
    void whatRunsFinishesAndTheRestWaitsUnharmed() throws Exception {
        startWithOneRunning();

        engine().setPause(Pause.ALL);
        CompletableFuture<Void> paused = CompletableFuture.runAsync(engine()::awaitPaused);
        assertThatThrownBy(() -> paused.get(100, TimeUnit.MILLISECONDS)).isInstanceOf(TimeoutException.class);
        finish.countDown();
        paused.get();

        assertThat(app.get(Consumers.class).create().drainOnce()).isEqualTo(new DrainSummary(0, 0, 0, false));
        app.get(Consumers.class).create().start();
        assertThat(app.script.seen(Run.class)).hasSize(1);
        assertThat(engine().status().ready()).isTrue();

        engine().setPause(Pause.NONE);

        assertThat(app.script.awaitSeen(Run.class, 5))
                .allMatch(run -> run.attempt() == 1)
                .doesNotHaveDuplicates();
    }

    @Test
    void aResumeWhileAHandlerStillRunsKeepsTheConcurrency() {
        Shop.Calls calls = startWithOneRunning();

        engine().setPause(Pause.ALL);
        engine().setPause(Pause.NONE);
        engine().awaitPaused();

        await().during(Duration.ofMillis(200))
                .until(() -> app.script.seen(Run.class).size() == 1);
        CompletionStage<Order> answer = calls.getAsync(new Order(9));
        app.script.awaitSeen(Run.class, 2);
        finish.countDown();
        assertThat(answer.toCompletableFuture().join()).isEqualTo(new Order(9));
        assertThat(app.script.awaitSeen(Run.class, 6)).extracting(Run::id).containsExactly(1L, 9L, 2L, 3L, 4L, 5L);
    }

    @Test
    void whileTheServerBootsRequestsAndDrainsGoOn() {
        Shop.Calls calls = app.start(Shop.BEANS).get(Shop.Calls.class);

        engine().setPause(Pause.EVENT_LOOPS);
        calls.create(2);

        assertThat(calls.get(new Order(9))).isEqualTo(new Order(9));
        assertThat(app.script.seen(Run.class)).containsExactly(new Run(9, 1));
        await().until(() -> app.get(Consumers.class).create().drainOnce().empty()
                && app.script.seen(Run.class).size() == 3);
    }

    @Test
    void manyPausesUnderLoadLoseAndRepeatNothing() {
        Shop.Calls calls = app.with("queue.concurrency", "4").start(Shop.BEANS).get(Shop.Calls.class);
        CompletableFuture<Void> load = CompletableFuture.runAsync(() -> calls.create(20_000));

        for (int round = 0; round < 300; round++) {
            engine().setPause(Pause.ALL);
            if (round % 2 == 0) {
                engine().awaitPaused();
            }
            engine().setPause(Pause.NONE);
        }
        load.join();

        await().until(() -> app.script.journal().size() >= 20_000);
        assertThat(Set.copyOf(app.script.seen(Run.class))).hasSize(20_000).allMatch(run -> run.attempt() == 1);
    }
}
