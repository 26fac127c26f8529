package dev.waybill;

import static dev.waybill.support.Background.SOON;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.internal.time.ManualTime;
import dev.waybill.internal.time.Timekeeper;
import dev.waybill.support.Background;
import dev.waybill.support.Probe;
import dev.waybill.support.Script;
import dev.waybill.support.Shop;
import dev.waybill.support.Shop.Order;
import dev.waybill.support.Shop.Run;
import dev.waybill.support.TestApp;
import jakarta.enterprise.context.ApplicationScoped;
import java.time.Duration;
import java.util.Collections;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class DrainTest {
    final ManualTime time = new ManualTime();
    final Probe probe = new Probe(time);

    @AutoClose
    final TestApp app = probe.under(new TestApp())
            .with(Timekeeper.class, time)
            .with("queue.autostart", "false")
            .with("queue.lease", "1h");

    final Script script = app.script;

    @ApplicationScoped
    static class Feeder {
        @EventPattern("z.feed")
        void feed(Order order, Shop.Calls calls) {
            calls.created(order);
        }
    }

    private EventConsumer handleOver(int events) {
        app.start(Shop.and(Feeder.class)).get(Shop.Calls.class).create(events);
        return app.get(Consumers.class).create();
    }

    @Test
    void aDrainNeverWaitsForMessages() {
        probe.hook = (transport, method, arguments) -> {
            if (method.equals("read")) {
                script.note(arguments[1]);
            }
        };

        assertThat(handleOver(0).drainOnce()).isEqualTo(new DrainSummary(0, 0, 0, true));
        assertThat(script.seen(Duration.class)).containsExactly(Duration.ZERO, Duration.ZERO);
    }

    @Test
    void itWalksTheQueuesUntilAllReadEmpty() {
        EventConsumer consumer = handleOver(2);
        app.publish("z.feed", "{\"id\":3}");
        app.publish("z.feed", "broken");

        assertThat(consumer.drainOnce()).isEqualTo(new DrainSummary(5, 0, 1, true));
        assertThat(script.seen(Run.class)).extracting(Run::id).containsExactly(1L, 2L, 3L);
    }

    @Test
    void aHandleOnSomePatternsLeavesTheOthers() {
        handleOver(2);

        assertThat(app.get(Consumers.class).create("z.feed").drainOnce().delivered())
                .isZero();
    }

    @Test
    void theBudgetIsCheckedBetweenCallbacksAndNoReadStartsAfterIt() {
        script.step = message -> time.advance(Duration.ofSeconds(10));
        probe.hook = (transport, method, arguments) -> {
            if (method.equals("read")) {
                script.note(time.nanoTime());
            }
        };
        EventConsumer consumer = handleOver(5);

        assertThat(consumer.drainOnce()).isEqualTo(new DrainSummary(3, 0, 0, false));
        assertThat(script.seen(Long.class))
                .allMatch(at -> at < Duration.ofSeconds(25).toNanos());
        assertThat(consumer.drainOnce(Duration.ZERO)).isEqualTo(new DrainSummary(0, 0, 0, false));
        assertThat(consumer.drainOnce(Duration.ofMinutes(1))).isEqualTo(new DrainSummary(2, 0, 0, true));
        assertThat(script.seen(Run.class))
                .allMatch(run -> run.attempt() == 1)
                .extracting(Run::id)
                .isSorted();
    }

    @Test
    void aLongQueueDoesNotStarveTheNextOne() {
        script.step = message -> time.advance(Duration.ofSeconds(1));
        EventConsumer consumer = handleOver(100);
        app.publish("z.feed", "broken");

        assertThat(consumer.drainOnce().deadLettered()).isEqualTo(1);
    }

    @Test
    void callbacksRunOnWorkersAtTheQueuesConcurrency() {
        CyclicBarrier all = new CyclicBarrier(8);
        AtomicInteger running = new AtomicInteger();
        script.step = message -> {
            script.note(Thread.currentThread());
            script.note(running.incrementAndGet());
            all.await(20, TimeUnit.SECONDS);
            running.decrementAndGet();
        };
        app.with("queue.concurrency", "8");

        assertThat(handleOver(64).drainOnce()).isEqualTo(new DrainSummary(64, 0, 0, true));
        assertThat(script.seen(Thread.class)).doesNotContain(Thread.currentThread());
        assertThat(Collections.max(script.seen(Integer.class))).isEqualTo(8);
    }

    @Test
    void aReadFaultEndsThatQueuesPartAndIsNotEmpty() {
        EventConsumer consumer = handleOver(1);
        app.publish("z.feed", "broken");
        probe.hook = (transport, method, arguments) -> {
            if (method.equals("read") && probe.count("read") == 1) {
                throw new TransportUnavailableException("broken");
            }
        };

        assertThat(consumer.drainOnce()).isEqualTo(new DrainSummary(1, 0, 1, false));
        assertThat(consumer.drainOnce()).isEqualTo(new DrainSummary(1, 0, 0, true));
        app.broker().setReachable(false);
        assertThat(consumer.drainOnce()).isEqualTo(new DrainSummary(0, 0, 0, false));
    }

    @Test
    void stopEndsADrainAfterItsRunningCallback() {
        CountDownLatch release = new CountDownLatch(1);
        script.step = message -> release.await();
        EventConsumer consumer = handleOver(3);
        CompletableFuture<DrainSummary> drain = Background.call(consumer::drainOnce);
        script.awaitSeen(Run.class, 1);

        CompletableFuture<Void> stop = Background.waiting(consumer::stop);
        assertThat(stop).isNotDone();
        release.countDown();

        assertThat(stop).succeedsWithin(SOON);
        assertThat(drain).succeedsWithin(SOON).isEqualTo(new DrainSummary(1, 0, 0, false));
    }

    @Test
    void passesOnDifferentHandlesMayOverlap() {
        CyclicBarrier both = new CyclicBarrier(2);
        script.step = message -> both.await(20, TimeUnit.SECONDS);
        EventConsumer one = handleOver(2);
        CompletableFuture<DrainSummary> other =
                Background.call(app.get(Consumers.class).create()::drainOnce);

        assertThat(one.drainOnce()).isEqualTo(new DrainSummary(1, 0, 0, true));
        assertThat(other).succeedsWithin(SOON).isEqualTo(new DrainSummary(1, 0, 0, true));
    }
}
