package dev.waybill;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.waybill.internal.time.ManualTime;
import dev.waybill.internal.time.Timekeeper;
import dev.waybill.support.Probe;
import dev.waybill.support.Script;
import dev.waybill.support.Shop;
import dev.waybill.support.Shop.Order;
import dev.waybill.support.Shop.Run;
import dev.waybill.support.TestApp;
import jakarta.enterprise.context.ApplicationScoped;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** What the engine does with messages in hand when a source fails, a broker stalls, or a document is too much. */
class RecoveryTest {
    final ManualTime time = new ManualTime();
    final Probe probe = new Probe(time);
    final CountDownLatch release = new CountDownLatch(1);

    @AutoClose
    final TestApp app = probe.under(new TestApp()).with(Timekeeper.class, time).with("queue.lease", "1d");

    @AfterEach
    void letGo() {
        release.countDown();
    }

    /** Returns once a handler blocks on the last event but three, with those three fetched behind it. */
    private EventConsumer blockWithThreeWaiting() {
        app.with("queue.autostart", "false")
                .start(Shop.BEANS)
                .get(Shop.Calls.class)
                .create(100);
        app.script.step = message -> {
            if (message.payload().id() == 97) {
                release.await();
            }
        };
        EventConsumer consumer = app.get(Consumers.class).create();
        consumer.start();
        app.script.awaitSeen(Run.class, 97);
        await().until(() -> probe.delivered.get() == 100);
        return consumer;
    }

    @Test
    void afterASourceFailsItsUnstartedEventsAreReleasedAndUseNoAttempt() {
        var unused = blockWithThreeWaiting();
        AtomicBoolean failed = new AtomicBoolean();

        probe.hook = (transport, method, arguments) -> {
            if (method.equals("read") && !failed.getAndSet(true)) {
                throw new TransportUnavailableException("on purpose");
            }
        };
        await().until(() -> probe.count("closeSource") == 1);
        release.countDown();

        await().untilAsserted(() ->
                assertThat(app.script.seen(Run.class)).contains(new Run(98, 1), new Run(99, 1), new Run(100, 1)));
    }

    @Test
    void aConnectionThatDiedWithoutAWordIsReplaced() {
        app.start(Shop.BEANS);

        probe.alive = false;
        await().until(() -> probe.count("close") > 0);
        probe.alive = true;
        app.get(Shop.Calls.class).create(1);

        app.script.awaitSeen(Run.class, 1);
        assertThat(probe.count("open")).isGreaterThan(1);
    }

    @Test
    void unsentRepliesHoldBackRequestsUntilTheyExpire() {
        // The first reply blocks the transport, the next fills max-buffered, and so the third request must wait.
        app.with("threads", "platform")
                .with("queue.concurrency", "2")
                .with("queue.max-buffered", "200")
                .with("queue.handler-timeout", "1d")
                .start(Large.class);
        probe.hook = (transport, method, arguments) -> {
            if (method.equals("send")) {
                release.await();
            }
        };
        try (TestApp caller =
                app.replica().with("consume", null).with(Timekeeper.class, time).start(Shop.Calls.class)) {
            Shop.Calls calls = caller.get(Shop.Calls.class);
            LongStream.rangeClosed(1, 2).forEach(id -> calls.getAsync(new Order(id)));
            app.script.awaitSeen(Order.class, 2);
            await().until(() -> Thread.getAllStackTraces().values().stream()
                    .flatMap(Stream::of)
                    .anyMatch(frame -> frame.getMethodName().equals("awaitRoom")));
            time.advance(Duration.ofSeconds(15));
            var third = calls.getAsync(new Order(3));
            assertThat(app.script.seen(Order.class)).hasSize(2);

            time.advance(Duration.ofSeconds(6));

            app.script.awaitSeen(Order.class, 3);
            release.countDown();
            assertThat(third).succeedsWithin(Duration.ofSeconds(30)).isEqualTo(new Order(3));
            assertThat(probe.count("send"))
                    .as("writes, of which the expired reply has none")
                    .isEqualTo(2);
        }
    }

    @Test
    void jsonThatWouldDecodeToManyTimesItsSizeIsADeadLetter() {
        app.start(Lists.class);

        app.publish("lists", "[" + "{},".repeat(5_000_000) + "{}]");
        app.publish("lists", "[" + "1234,".repeat(3_000_000) + "{}]");
        app.publish("lists", "[" + "{\"sku\":\"A-1234\",\"n\":2},".repeat(700_000) + "{}]");

        assertThat(app.script.awaitSeen(Integer.class, 2)).containsExactly(3_000_001, 700_001);
        assertThat(app.awaitDead("lists", 1)).singleElement().satisfies(letter -> {
            assertThat(letter.reason()).isEqualTo(Reasons.TOO_LARGE);
            assertThat(letter.error()).contains("more than 1677721 objects", "max-message-size");
        });
    }

    record Reply(long id, String padding) {}

    @ApplicationScoped
    static class Large {
        @MessagePattern(Shop.GET)
        Reply get(Order order, Script script) {
            script.note(order);
            return new Reply(order.id(), " ".repeat(200));
        }
    }

    @ApplicationScoped
    static class Lists {
        @EventPattern("lists")
        void on(List<Object> list, Script script) {
            script.note(list.size());
        }
    }
}
