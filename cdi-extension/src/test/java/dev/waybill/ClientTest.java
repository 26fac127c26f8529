package dev.waybill;

import static dev.waybill.support.Background.SOON;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.waybill.internal.cdi.WaybillExtension;
import dev.waybill.internal.time.ManualTime;
import dev.waybill.internal.time.Timekeeper;
import dev.waybill.spi.Capabilities;
import dev.waybill.support.Probe;
import dev.waybill.support.Script;
import dev.waybill.support.Shop;
import dev.waybill.support.Shop.Order;
import dev.waybill.support.Shop.Run;
import dev.waybill.support.TestApp;
import jakarta.enterprise.context.ApplicationScoped;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ClientTest {

    final ManualTime time = new ManualTime();

    @AutoClose
    final TestApp app = new TestApp().with(Timekeeper.class, time);

    final Script script = app.script;
    final CountDownLatch release = new CountDownLatch(1);

    @AfterEach
    void letHandlersGo() {
        release.countDown();
    }

    private Shop.Calls start(Class<?>... more) {
        return app.start(Shop.and(more)).get(Shop.Calls.class);
    }

    private int pending() {
        return app.get(WaybillExtension.class).engine().pendingRequests();
    }

    @ApplicationScoped
    static class Tenant implements ClientFilter {
        @Override
        public void filter(OutboundMessage message) {
            message.setHeader("TENANT", message.header("tenant") + "@" + message.pattern());
        }
    }

    @Test
    void aFilterAddsHeadersToEverything() {
        script.step = message -> script.note(message.header("tenant"));
        Shop.Calls calls = start(Tenant.class);

        calls.get(new Order(1));
        assertThat(calls.createdAsync(new Order(1), Headers.of("Tenant", "acme")))
                .succeedsWithin(SOON);

        assertThat(script.awaitSeen(String.class, 2)).containsExactly("null@order.get", "acme@orders.created");
    }

    @ParameterizedTest
    @ValueSource(strings = {"waybill-id", "Content-Type", "CC", "x-death", "Nats-Msg-Id", "two words", "a\r\nb", ""})
    void controlHeadersCannotBeSet(String name) {
        assertThat(start().createdAsync(new Order(1), Headers.of(name, "x")))
                .failsWithin(SOON)
                .withThrowableThat()
                .withCauseInstanceOf(InvalidMessageException.class);
    }

    @Test
    void badPayloadsAreRefusedBeforeTheyLeave() {
        app.with("client.max-buffered", "12");
        Shop.Calls calls = start();

        assertThatThrownBy(() -> calls.created(new Order(0))).hasMessageContaining("id must be greater than 0");
        assertThatThrownBy(() -> calls.created(null)).isInstanceOf(InvalidMessageException.class);
        assertThatThrownBy(() -> calls.created(new Order(Long.MAX_VALUE))).hasMessageContaining("max-buffered is 12");
        assertThat(calls.createdAsync(new Order(1), Headers.of("big", "x".repeat(40_000))))
                .failsWithin(SOON)
                .withThrowableThat()
                .withMessageContaining("the limit is 32768");
    }

    @ApplicationScoped
    static class BadReplies {
        @MessagePattern(Shop.GET)
        Map<String, Integer> get() {
            return Map.of("id", -1);
        }
    }

    @Test
    void repliesAreValidated() {
        app.start(BadReplies.class, Shop.Calls.class);

        assertThatThrownBy(() -> app.get(Shop.Calls.class).get(new Order(1)))
                .isInstanceOf(InvalidMessageException.class);
    }

    @Test
    void aClientIsAnOrdinaryObject() {
        Shop.Calls calls = start();
        calls.create(2);

        assertThat(script.awaitSeen(Run.class, 2)).containsExactly(new Run(1, 1), new Run(2, 1));
        assertThat(calls.toString()).contains("Calls");
        assertThat(new HashSet<>(List.of(calls, calls))).hasSize(1);
    }

    @Test
    void aTransportWithoutRequestsRefusesAtOnce() {
        Probe probe = new Probe(time);
        probe.capabilities = new Capabilities(true, true, false);
        probe.under(app).with("consume", Shop.CREATED);

        assertThatThrownBy(() -> start().getAsync(new Order(1))).isInstanceOf(TransportUnsupportedException.class);
    }

    @Test
    void everyExitFreesTheEntry() throws Exception {
        script.step = message -> release.await();
        Shop.Calls calls = start();
        Thread caller = new Thread(() ->
                script.note(List.of(catchThrowable(() -> calls.get(new Order(1))), Thread.interrupted())));
        caller.start();
        CompletableFuture<Order> cancelled = calls.getAsync(new Order(2)).toCompletableFuture();
        CompletionStage<Order> late = calls.getAsync(new Order(3));
        script.awaitSeen(Run.class, 3);
        assertThat(pending()).isEqualTo(3);

        cancelled.cancel(true);
        assertThat(pending()).isEqualTo(2);
        caller.interrupt();
        caller.join();
        assertThat(pending()).isEqualTo(1);
        time.advance(Duration.ofSeconds(20));

        assertThat(late)
                .failsWithin(SOON)
                .withThrowableThat()
                .withMessageContaining("No reply to 'order.get' came within 20s");
        assertThat(script.seen(List.class).get(0).toString()).contains("was interrupted", "true");
        assertThat(pending()).isZero();
        release.countDown();
    }

    @Test
    void finishedCallsLeaveNoTimersBehind() {
        Shop.Calls calls = start();
        calls.get(new Order(1));
        int timers = time.pendingTasks();
        IntStream.range(0, 100).forEach(i -> calls.get(new Order(1)));
        assertThat(time.pendingTasks()).isLessThanOrEqualTo(timers + 2);
    }

    @Test
    void anOutageHoldsMessagesBackAndACancelledRequestIsNeverSent() {
        Shop.Calls calls = start();
        app.broker().setReachable(false);
        calls.getAsync(new Order(1)).toCompletableFuture().cancel(true);
        CompletionStage<Order> kept = calls.getAsync(new Order(2));

        app.broker().setReachable(true);

        assertThat(kept).succeedsWithin(SOON);
        app.close();
        assertThat(script.seen(Run.class)).containsExactly(new Run(2, 1));
    }

    @Test
    void aPublishFailsByItsDeadlineInAnOutage() {
        Shop.Calls calls = start();
        app.broker().setReachable(false);
        CompletionStage<Void> publish = calls.createdAsync(new Order(1), Headers.empty());

        time.advance(Duration.ofSeconds(30));

        assertThat(publish)
                .failsWithin(SOON)
                .withThrowableThat()
                .withCauseInstanceOf(TransportUnavailableException.class)
                .withMessageContaining("was not sent within 30s");
    }

    @Test
    void aFullWindowMakesTheCallerWaitAndIsFreedBeforeAStageCompletes() {
        script.step = message -> release.await();
        app.with("client.max-in-flight", "1").with("client.publish-timeout", "50ms");
        Shop.Calls calls = start();
        CompletionStage<Order> chained = calls.getAsync(new Order(1)).thenApply(first -> calls.get(new Order(2)));

        assertThatThrownBy(() -> calls.get(new Order(3)))
                .isInstanceOf(MessageTimeoutException.class)
                .hasMessageContaining("stayed full");
        release.countDown();
        assertThat(chained).succeedsWithin(SOON).isEqualTo(new Order(2));
    }
}
