package dev.waybill;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.waybill.internal.cdi.WaybillExtension;
import dev.waybill.internal.runtime.Engine;
import dev.waybill.internal.runtime.Status;
import dev.waybill.internal.time.ManualTime;
import dev.waybill.support.Logs;
import dev.waybill.support.Probe;
import dev.waybill.support.Script;
import dev.waybill.support.Shop;
import dev.waybill.support.Shop.Order;
import dev.waybill.support.Shop.Run;
import dev.waybill.support.TestApp;
import jakarta.annotation.PreDestroy;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.context.BeforeDestroyed;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.event.Startup;
import jakarta.enterprise.inject.Any;
import jakarta.inject.Inject;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CountDownLatch;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LifecycleTest {
    @AutoClose
    final TestApp app = new TestApp();

    @AutoClose
    final Logs logs = new Logs();

    final Script script = app.script;
    final Probe probe = new Probe(new ManualTime());

    private TestApp withThreeTransports() {
        return probe.under(app)
                .with("transports", "second, third")
                .with("transport.second.url", "probe:")
                .with("transport.third.url", "probe:");
    }

    private List<String> opensAndCloses() {
        return List.copyOf(probe.calls).stream()
                .filter(call -> call.endsWith(" open") || call.endsWith(" close"))
                .toList();
    }

    private List<String> liveThreads() {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> app.loader.equals(thread.getContextClassLoader())
                        && thread.getName().startsWith("waybill-"))
                .map(Thread::getName)
                .toList();
    }

    @Test
    void transportsOpenInOrderAndCloseInReverse() {
        withThreeTransports().start(Shop.BEANS).close();

        assertThat(opensAndCloses())
                .containsExactly(
                        "default open", "second open", "third open", "third close", "second close", "default close");
    }

    @Test
    void aRefusalClosesThatTransportAndAllBeforeIt() {
        probe.hook = (transport, method, arguments) -> {
            if (transport.equals("third") && method.equals("open")) {
                throw new IllegalStateException("credentials refused");
            }
        };

        assertThat(withThreeTransports().failure(Shop.BEANS))
                .contains("transport 'third' (probe) could not open: credentials refused");
        assertThat(opensAndCloses().stream().distinct())
                .containsExactly(
                        "default open", "second open", "third open", "third close", "second close", "default close");
        assertThat(probe.count("read")).isZero();
        await().untilAsserted(() -> assertThat(liveThreads()).isEmpty());
    }

    @Test
    void aBrokerGetsTheConnectTimeoutToAppear() {
        probe.hook = (transport, method, arguments) -> {
            if (method.equals("open") && probe.count("open") < 3) {
                throw new TransportUnavailableException("not yet");
            }
        };
        probe.under(app).start(Shop.BEANS);
        assertThat(app.readiness().getStatus().name()).isEqualTo("UP");

        app.broker().setReachable(false);
        try (TestApp late = app.replica().with("transport.connect-timeout", "100ms")) {
            assertThat(late.failure(Shop.BEANS)).contains("could not connect within its connect-timeout of 100ms");
        }
    }

    @ApplicationScoped
    static class Owner {
        @Inject
        Script script;

        @Inject
        Shop.Calls calls;

        void start(@Observes Startup event, @Any org.eclipse.microprofile.health.HealthCheck check) {
            calls.created(new Order(1));
            script.note("published while " + check.call().getData().orElseThrow());
        }

        void stop(@Observes @BeforeDestroyed(ApplicationScoped.class) Object event) {
            calls.created(new Order(99));
            script.note("published at stop");
        }

        @PreDestroy
        void destroyed() {
            script.note("destroyed");
        }
    }

    @Test
    void theApplicationsOwnObserversCanPublishWhileNothingIsConsumed() {
        app.start(Shop.and(Owner.class));
        script.awaitSeen(Run.class, 1);
        app.close();

        assertThat(script.journal())
                .containsExactly("published while {state=starting}", new Run(1, 1), "published at stop", "destroyed");
    }

    @Test
    void aStopFinishesReceivedRequestsWithWorkingClients() throws Exception {
        CountDownLatch release = new CountDownLatch(1);
        Shop.Calls calls = app.start(Shop.BEANS).get(Shop.Calls.class);
        Engine engine = app.get(WaybillExtension.class).engine();
        script.step = message -> {
            release.await();
            calls.created(new Order(2));
        };
        CompletionStage<Order> call = calls.getAsync(new Order(1));
        script.awaitSeen(Run.class, 1);

        CompletableFuture<Void> stop = CompletableFuture.runAsync(app::close, task -> new Thread(task).start());
        await().until(() -> engine.status().equals(Status.notReady("stopping")));
        release.countDown();

        assertThat(call).succeedsWithin(Duration.ofSeconds(20));
        stop.get();
        assertThatThrownBy(() -> calls.created(new Order(3))).isInstanceOf(TransportUnavailableException.class);
        await().untilAsserted(() -> assertThat(liveThreads()).isEmpty());
    }

    @Test
    void aHandlerPastTheGracePeriodIsInterruptedAndNamed() {
        script.step = message -> new CountDownLatch(1).await();
        app.with("grace", "50ms").start(Shop.BEANS).get(Shop.Calls.class).create(1);
        script.awaitSeen(Run.class, 1);

        app.close();

        assertThat(logs.lines())
                .anyMatch(line -> line.contains("outlasted waybill.grace") && line.contains("Handlers.created"));
        assertThat(script.seen(HandlerFailed.class)).isEmpty();
        try (TestApp next = app.replica().start(Shop.BEANS)) {
            assertThat(next.script.awaitSeen(Run.class, 1)).containsExactly(new Run(1, 2));
        }
    }

    @Test
    void readinessNamesAnOutageUnlessToldNotTo() {
        app.start(Shop.BEANS);
        try (TestApp tolerant =
                app.replica().with("transport.readiness", "false").start(Shop.BEANS)) {
            app.broker().setReachable(false);

            assertThat(app.readiness().getStatus().name()).isEqualTo("DOWN");
            assertThat(app.readiness().getData().orElseThrow().get("transport default"))
                    .asString()
                    .contains("unreachable");
            assertThat(tolerant.readiness().getStatus().name()).isEqualTo("UP");
            app.broker().setReachable(true);
            await().until(() -> app.readiness().getStatus().name().equals("UP"));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"auto", "platform"})
    void handlersRunOnTheChosenThreadsWithTheApplicationsClassLoader(String kind) {
        script.step = message -> {
            script.note(Thread.currentThread().getContextClassLoader());
            script.note(Thread.currentThread().toString());
        };
        app.with("threads", kind).start(Shop.BEANS).get(Shop.Calls.class).get(new Order(1));

        assertThat(script.seen(ClassLoader.class)).containsExactly(app.loader);
        assertThat(script.seen(String.class).get(0).startsWith("VirtualThread"))
                .isEqualTo(kind.equals("auto") && Runtime.version().feature() >= 24);
    }

    @Test
    void readinessIsDownFromTheLossOfAQueueUntilItIsDeclaredAgain() {
        CountDownLatch mayDeclare = new CountDownLatch(1);
        try (TestApp live = probe.under(new TestApp()).start(Shop.BEANS)) {
            probe.hook = (transport, method, arguments) -> {
                if (method.equals("declare")) {
                    mayDeclare.await();
                }
            };

            live.broker().deleteQueue("billing", Shop.CREATED);

            await().until(() -> live.readiness().getStatus() == HealthCheckResponse.Status.DOWN);
            assertThat(live.readiness().getData().orElseThrow()).containsKey("queue billing.orders.created");
            mayDeclare.countDown();
            await().until(() -> live.readiness().getStatus() == HealthCheckResponse.Status.UP);
            live.get(Shop.Calls.class).create(1);
            live.script.awaitSeen(Shop.Run.class, 1);
        }
    }
}
