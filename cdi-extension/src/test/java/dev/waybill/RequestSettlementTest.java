package dev.waybill;

import static dev.waybill.support.Shop.GET;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.internal.time.ManualTime;
import dev.waybill.internal.time.Timekeeper;
import dev.waybill.support.Crashes;
import dev.waybill.support.Script;
import dev.waybill.support.Shop;
import dev.waybill.support.Shop.Order;
import dev.waybill.support.Shop.Run;
import dev.waybill.support.TestApp;
import jakarta.annotation.Priority;
import jakarta.enterprise.context.ApplicationScoped;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CompletionStage;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class RequestSettlementTest {
    final ManualTime time = new ManualTime();

    @AutoClose
    final TestApp app = new TestApp().with(Timekeeper.class, time);

    final Script script = app.script;

    @MessageClient
    interface Wrong {
        @MessagePattern(GET)
        Order invalid(String notAnOrder);

        @MessagePattern(value = GET, version = 9)
        Order newer(Order order);
    }

    private static void assertAnswered(Runnable call, String code) {
        assertThatThrownBy(call::run)
                .isInstanceOfSatisfying(
                        MessageRemoteException.class, e -> assertThat(e.code()).isEqualTo(code));
    }

    @Test
    void theCallerGetsTheResultAndTheHandlerADeadline() {
        script.step = message -> script.note(message.deadline().orElseThrow());
        app.start(Shop.BEANS);

        assertThat(app.get(Shop.Calls.class).get(new Order(1))).isEqualTo(new Order(1));
        assertThat(script.seen(Instant.class)).containsExactly(time.now().plusSeconds(20));
    }

    @Test
    void aFailureReachesTheCallerWithNoDetailAndNeverRunsAgain() {
        script.step = message -> {
            throw new IOException("secret");
        };
        app.start(Shop.BEANS);
        Shop.Calls calls = app.get(Shop.Calls.class);

        assertAnswered(() -> calls.get(new Order(1)), "handler-failed");
        time.advance(Duration.ofSeconds(2));
        assertThatThrownBy(() -> calls.get(new Order(2))).hasMessage("The handler failed");
        assertThat(script.seen(Run.class)).containsExactly(new Run(1, 1), new Run(2, 1));
        assertThat(script.seen(HandlerFailed.class))
                .extracting(HandlerFailed::settlement)
                .containsExactly(Settlement.ACK, Settlement.ACK);
    }

    @Test
    void aReplyExceptionIsAnAnswerAndNoFailure() {
        script.step = message -> {
            throw new IllegalStateException(new ReplyException("not-found", "No order ü"));
        };
        app.start(Shop.BEANS);

        assertThatThrownBy(() -> app.get(Shop.Calls.class).get(new Order(1)))
                .hasMessage("No order ü")
                .hasFieldOrPropertyWithValue("code", "not-found");
        assertThat(script.seen(HandlerFailed.class)).isEmpty();
    }

    @Test
    void aRejectedRequestIsAnsweredAndReportedButNotStored() {
        app.with("queue.max-message-size", "32").start(Shop.and(Wrong.class));
        Wrong wrong = app.get(Wrong.class);

        assertAnswered(() -> wrong.invalid("text"), "invalid-payload");
        assertAnswered(() -> wrong.invalid("x".repeat(40)), "too-large");
        assertAnswered(() -> wrong.newer(new Order(1)), "unsupported-contract");
        assertThat(script.seen(InvalidPayload.class))
                .extracting(InvalidPayload::reason)
                .containsExactly("invalid-payload", "too-large", "unsupported-contract");
        app.close();
        assertThat(script.seen(DeadLettered.class)).isEmpty();
    }

    @ApplicationScoped
    @Priority(1)
    static class DenyAll implements DeliveryGuard {
        @Override
        public boolean allows(InboundMessage message) {
            return false;
        }
    }

    @Test
    void aGuardDeniesRequestsAndEvents() {
        app.start(Shop.and(DenyAll.class));
        app.get(Shop.Calls.class).created(new Order(1));

        assertAnswered(() -> app.get(Shop.Calls.class).get(new Order(1)), "denied");
        assertThat(app.awaitDead(Shop.CREATED, 1).get(0).reason()).isEqualTo("denied");
        assertThat(script.seen(Run.class)).isEmpty();
    }

    @ApplicationScoped
    static class OtherPattern {
        @MessagePattern("order.cancel")
        void cancel() {}
    }

    @Test
    void anUnknownPatternIsAnsweredAsUnhandled() {
        try (TestApp earlier = app.replica().with("consume", GET).with("queue.order.get.address", "shared")) {
            earlier.start(Shop.BEANS);
        }
        app.with("queue.address", "shared").start(OtherPattern.class, Shop.Calls.class);

        assertAnswered(() -> app.get(Shop.Calls.class).get(new Order(1)), "unhandled");
    }

    private TestApp callerOfAStoppedService() {
        try (TestApp earlier = app.replica()) {
            earlier.start(Shop.BEANS);
        }
        return app.replica().with(Timekeeper.class, time).with("consume", null).start(Shop.Calls.class);
    }

    @Test
    void aRequestPastItsDeadlineIsNotRun() {
        try (TestApp caller = callerOfAStoppedService()) {
            CompletionStage<Order> late = caller.get(Shop.Calls.class).getAsync(new Order(1));
            time.advance(Duration.ofSeconds(21));
            app.with("queue.concurrency", "1").start(Shop.BEANS);

            assertThat(late)
                    .failsWithin(Duration.ofSeconds(10))
                    .withThrowableThat()
                    .withCauseInstanceOf(MessageTimeoutException.class);
            assertThat(caller.get(Shop.Calls.class).get(new Order(2))).isEqualTo(new Order(2));
            assertThat(script.seen(Run.class)).containsExactly(new Run(2, 1));
        }
    }

    @Test
    void aRequestThatCameBackAfterACrashIsNotRun() {
        try (TestApp caller = callerOfAStoppedService()) {
            CompletionStage<Order> call = caller.get(Shop.Calls.class).getAsync(new Order(1));
            Crashes.holdAndDie(app, time, GET, true, 1);
            app.start(Shop.BEANS);

            assertThatThrownBy(() -> call.toCompletableFuture().join())
                    .cause()
                    .hasFieldOrPropertyWithValue("code", "outcome-unknown");
            assertThat(script.seen(Run.class)).isEmpty();
        }
    }
}
