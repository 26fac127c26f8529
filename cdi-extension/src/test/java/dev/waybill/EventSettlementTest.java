package dev.waybill;

import static dev.waybill.support.Shop.CREATED;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.internal.time.ManualTime;
import dev.waybill.internal.time.Timekeeper;
import dev.waybill.spi.Capabilities;
import dev.waybill.support.Crashes;
import dev.waybill.support.Logs;
import dev.waybill.support.Probe;
import dev.waybill.support.Script;
import dev.waybill.support.Shop;
import dev.waybill.support.Shop.Order;
import dev.waybill.support.Shop.Run;
import dev.waybill.support.TestApp;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class EventSettlementTest {
    final ManualTime time = new ManualTime();

    @AutoClose
    final TestApp app = new TestApp().with(Timekeeper.class, time).with("queue.lease", "1d");

    @AutoClose
    final Logs logs = new Logs();

    final Script script = app.script;

    private void create(long id) {
        app.get(Shop.Calls.class).created(new Order(id));
    }

    private DrainSummary drain() {
        return app.get(Consumers.class).create().drainOnce();
    }

    @Test
    void aHandlerThatReturnsAcks() {
        app.with("queue.autostart", "false").start(Shop.BEANS);
        create(1);

        assertThat(drain()).isEqualTo(new DrainSummary(1, 0, 0, true));
        time.advance(Duration.ofDays(2));
        assertThat(drain().delivered()).isZero();
        assertThat(script.journal()).containsExactly(new Run(1, 1));
    }

    @Test
    void retriesDoubleUpToTheCapAndThenTheEventIsDead() {
        script.step = message -> {
            throw new IOException("card 4111 declined");
        };
        app.with("log.exception-messages", "false")
                .with("queue.autostart", "false")
                .with("queue.max-attempts", "8")
                .start(Shop.BEANS);
        create(1);

        for (int seconds : List.of(1, 2, 4, 8, 16, 30, 30)) {
            assertThat(drain()).isEqualTo(new DrainSummary(1, 1, 0, true));
            time.advance(Duration.ofSeconds(seconds).minusMillis(1));
            assertThat(drain().delivered()).isZero();
            time.advance(Duration.ofMillis(1));
        }

        assertThat(drain()).isEqualTo(new DrainSummary(1, 0, 1, true));
        assertThat(script.seen(Run.class)).extracting(Run::attempt).containsExactly(1, 2, 3, 4, 5, 6, 7, 8);
        assertThat(script.seen(HandlerFailed.class)).hasSize(8).allMatch(event -> event.cause() instanceof IOException);
        assertThat(script.seen(DeadLettered.class))
                .extracting(DeadLettered::reason)
                .containsExactly("attempts-exhausted");
        DeadLetter dead = app.awaitDead(CREATED, 1).get(0);
        assertThat(List.of(dead.reason(), dead.attempts(), dead.error(), dead.time()))
                .containsExactly("attempts-exhausted", 8, "IOException: card 4111 declined", time.now());
        assertThat(logs.lines())
                .anyMatch(line ->
                        line.startsWith("WARNING") && line.contains("attempts-exhausted") && line.contains(dead.id()))
                .noneMatch(line -> line.contains("card 4111"));
    }

    @Test
    void aPermanentFailureIsFoundThroughWrappers() {
        script.step = message -> {
            throw new CompletionException(new IllegalStateException(new PermanentFailure("no such\r\ncustomer")));
        };
        app.start(Shop.BEANS);
        create(1);

        DeadLetter dead = app.awaitDead(CREATED, 1).get(0);
        assertThat(List.of(dead.reason(), dead.attempts(), dead.error()))
                .containsExactly("permanent-failure", 1, "PermanentFailure: no such customer");
        assertThat(script.seen(HandlerFailed.class))
                .singleElement()
                .matches(event -> event.settlement() instanceof Settlement.Dead);
    }

    @Test
    void aTimedOutHandlerKeepsItsSlotAndIsNamedUntilItReturns() {
        CountDownLatch release = new CountDownLatch(1);
        script.step = message -> Script.stubbornly(release);
        app.with("queue.handler-timeout", "1m").start(Shop.BEANS);
        create(1);
        create(2);
        script.awaitSeen(Run.class, 1);

        time.advance(Duration.ofSeconds(61));

        assertThat(app.readiness().getData().orElseThrow().toString())
                .contains("stuck billing.orders.created", "Handlers.created");
        assertThat(app.readiness().getStatus().name()).isEqualTo("DOWN");
        assertThat(script.journal()).containsExactly(new Run(1, 1));
        release.countDown();
        HandlerFailed failed = script.awaitSeen(HandlerFailed.class, 1).get(0);
        assertThat(failed.cause()).isInstanceOf(TimeoutException.class);
        assertThat(failed.settlement()).isEqualTo(new Settlement.Retry(Duration.ofSeconds(1)));
        assertThat(script.awaitSeen(Run.class, 2)).last().isEqualTo(new Run(2, 1));
        assertThat(app.readiness().getStatus().name()).isEqualTo("UP");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {"id":           | x | x                          | invalid-payload
            {"id":-1}        | x | x                          | invalid-payload
            {"id":1,"pad":"0123456789012345678901234567890"} | x | x | too-large
            {"id":1}         | waybill-version | 0            | unsupported-contract
            {"id":1}         | waybill-version | one          | unsupported-contract
            {"id":1}         | content-type | application/xml | unsupported-contract
            """)
    void badInputIsADeadLetterWithItsBytes(String body, String header, String value, String reason) {
        app.with("queue.max-message-size", "32").start(Shop.BEANS);
        app.publish(CREATED, body, header, value);
        create(7);

        DeadLetter dead = app.awaitDead(CREATED, 1).get(0);
        assertThat(dead.reason()).isEqualTo(reason);
        assertThat(dead.bytes()).asString(UTF_8).isEqualTo(body);
        assertThat(dead.headers().header(header)).isEqualTo(value);
        assertThat(script.awaitSeen(Run.class, 1)).containsExactly(new Run(7, 1));
        InvalidPayload invalid = script.awaitSeen(InvalidPayload.class, 1).get(0);
        assertThat(List.of(invalid.reason(), invalid.message().pattern())).containsExactly(reason, CREATED);
        assertThat(script.awaitSeen(DeadLettered.class, 1).get(0).message().bytes())
                .isEqualTo(dead.bytes());
        assertThat(logs.lines()).noneMatch(line -> line.contains(body));
    }

    @ParameterizedTest
    @ValueSource(strings = {"application/json; charset=utf-8", " APPLICATION/JSON", "application/cloudevents+json", ""})
    void jsonHasManyNames(String contentType) {
        app.start(Shop.BEANS);
        app.publish(CREATED, "{\"id\":1}", "Content-Type", contentType, "Waybill-Version", " 1");

        assertThat(script.awaitSeen(Run.class, 1)).containsExactly(new Run(1, 1));
    }

    @ApplicationScoped
    static class ObservesEverything {
        void any(@Observes Object event) {}
    }

    @Test
    void anUnknownPatternIsDeadUnlessItIsObserved() {
        app.start(Shop.and(ObservesEverything.class));
        app.publish(CREATED, "{}", "waybill-pattern", "order.get\nWARNING forged");

        assertThat(app.awaitDead(CREATED, 1).get(0).reason()).isEqualTo("unhandled");
        script.awaitSeen(DeadLettered.class, 1);
        assertThat(logs.lines()).noneMatch(line -> line.contains("\nWARNING forged"));
    }

    @ApplicationScoped
    static class ThrowingObservers {
        void unhandled(@Observes Unhandled event, Script script) {
            script.note(event);
            throw new IllegalStateException();
        }

        void failed(@Observes HandlerFailed event) {
            throw new AssertionError();
        }
    }

    @Test
    void anObservedUnknownPatternIsAckedAndThrowingObserversChangeNothing() {
        script.step = message -> {
            throw new IOException();
        };
        app.with("queue.autostart", "false").start(Shop.and(ThrowingObservers.class));
        app.publish(CREATED, "{}", "waybill-pattern", Shop.GET);
        create(1);

        assertThat(drain()).isEqualTo(new DrainSummary(2, 1, 0, true));
        assertThat(script.seen(Unhandled.class))
                .singleElement()
                .matches(event -> event.message().pattern().equals(Shop.GET));
    }

    @Test
    void anEventThatKeepsComingBackUnsettledIsNotRunAgain() {
        app.with("queue.autostart", "false").start(Shop.BEANS);
        create(1);
        Crashes.holdAndDie(app, time, CREATED, false, 25);

        assertThat(drain()).isEqualTo(new DrainSummary(1, 0, 1, true));
        assertThat(app.awaitDead(CREATED, 1).get(0).reason()).isEqualTo("crash-loop");
        assertThat(script.seen(Run.class)).isEmpty();
    }

    @Test
    void returnsAloneExhaustNoAttempts() {
        app.with("queue.autostart", "false").start(Shop.BEANS);
        create(1);
        Crashes.holdAndDie(app, time, CREATED, false, 24);

        assertThat(drain()).isEqualTo(new DrainSummary(1, 0, 0, true));
        assertThat(script.seen(Run.class)).containsExactly(new Run(1, 25));
    }

    @ApplicationScoped
    static class Catcher {
        void lost(@Observes Undeliverable event, Script script) {
            script.note(event);
        }
    }

    @Test
    void aTransportThatKeepsNothingFiresUndeliverable() {
        Probe probe = new Probe(time);
        probe.capabilities = new Capabilities(false, false, true);
        script.step = message -> {
            throw new IOException();
        };
        probe.under(app).start(Shop.and(Catcher.class));
        create(1);
        app.publish(CREATED, "broken");

        assertThat(script.awaitSeen(Undeliverable.class, 2))
                .extracting(event -> event.settlement().getClass().getSimpleName())
                .containsExactly("Retry", "Dead");
        assertThat(script.seen(DeadLettered.class)).isEmpty();
    }
}
