package dev.waybill;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.internal.time.ManualTime;
import dev.waybill.internal.time.Timekeeper;
import dev.waybill.support.Script;
import dev.waybill.support.Shop.Order;
import dev.waybill.support.TestApp;
import jakarta.annotation.Priority;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BatchTest {
    final ManualTime time = new ManualTime();

    @AutoClose
    final TestApp app = new TestApp()
            .with(Timekeeper.class, time)
            .with("queue.autostart", "false")
            .with("queue.batch-size", "4");

    @ApplicationScoped
    @Priority(1)
    static class Checks implements DeliveryGuard, DeliveryMiddleware {
        @Inject
        Script script;

        @Override
        public boolean allows(InboundMessage message) {
            if (message.header("boom") != null) {
                throw new IllegalStateException();
            }
            return message.header("deny") == null;
        }

        @Override
        public void around(DeliveryChain chain) throws Exception {
            script.note(chain.messages().size());
            chain.proceed();
        }
    }

    @ApplicationScoped
    static class Batches {
        @EventPattern("a")
        void one(Batch<Order> orders, Script script) {
            List<Long> ids = orders.payloads().stream().map(Order::id).toList();
            script.note("v1 " + ids);
            if (ids.contains(13L)) {
                throw new PermanentFailure("poison");
            }
        }

        @EventPattern(value = "a", version = 2)
        void two(Batch<Order> orders, Script script) {
            script.note("v2 "
                    + orders.messages().stream()
                            .map(message -> message.payload().id())
                            .toList());
        }
    }

    private void publish(int id, String... headers) {
        app.publish("a", "{\"id\":" + id + "}", headers);
    }

    private DrainSummary drain() {
        return app.get(Consumers.class).create().drainOnce();
    }

    private void start() {
        app.start(Batches.class, Checks.class);
    }

    @Test
    void aBatchHoldsUpToItsSizeInQueueOrder() {
        start();
        IntStream.rangeClosed(100, 199).forEach(this::publish);

        assertThat(drain()).isEqualTo(new DrainSummary(100, 0, 0, true));
        assertThat(app.script.seen(Integer.class)).startsWith(4).allMatch(size -> size <= 4);
        assertThat(String.join("", app.script.seen(String.class)).replaceAll("v1|\\D", ""))
                .isEqualTo(IntStream.rangeClosed(100, 199)
                        .mapToObj(Integer::toString)
                        .collect(Collectors.joining()));
    }

    @Test
    void itNeverWaitsToFill() {
        start();
        app.get(Consumers.class).create().start();
        publish(1);

        assertThat(app.script.awaitSeen(String.class, 1)).containsExactly("v1 [1]");
    }

    @Test
    void itHoldsOneContract() {
        start();
        publish(1);
        publish(2, "waybill-version", "2");
        publish(3, "waybill-version", "2");
        publish(4);
        drain();

        assertThat(app.script.seen(String.class)).containsExactly("v1 [1]", "v2 [2, 3]", "v1 [4]");
    }

    @Test
    void badMessagesAreTakenOutFirstAndMiddlewareRunsOnce() {
        start();
        publish(1, "deny", "yes");
        publish(-2);
        publish(3, "boom", "yes");
        publish(4);

        assertThat(drain()).isEqualTo(new DrainSummary(4, 1, 2, true));
        assertThat(app.script.journal()).containsExactly(4, "v1 [4]");
        assertThat(app.awaitDead("a", 2)).extracting(DeadLetter::reason).containsExactly("denied", "invalid-payload");
    }

    @ParameterizedTest
    @ValueSource(strings = {"1", "5"})
    void aPoisonMessageTakesNoNeighbourWithIt(String maxAttempts) {
        app.with("queue.max-attempts", maxAttempts);
        start();
        IntStream.rangeClosed(12, 14).forEach(this::publish);

        assertThat(drain()).isEqualTo(new DrainSummary(3, 3, 0, true));
        time.advance(Duration.ofSeconds(1));
        assertThat(drain()).isEqualTo(new DrainSummary(3, 0, 1, true));

        assertThat(app.script.seen(String.class)).containsExactly("v1 [12, 13, 14]", "v1 [12]", "v1 [13]", "v1 [14]");
        assertThat(app.awaitDead("a", 1).get(0).bytes()).asString(UTF_8).contains("13");
    }
}
