package dev.waybill;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.waybill.internal.time.Timekeeper;
import dev.waybill.support.ErrorInjector;
import dev.waybill.support.Probe;
import dev.waybill.support.Shop;
import dev.waybill.support.Shop.Order;
import dev.waybill.support.Shop.Run;
import dev.waybill.support.TestApp;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Errors at random points of readers, workers, timers and senders stop nothing for good, and lose nothing. */
class SupervisionTest {
    static final Set<String> STRUCK = ConcurrentHashMap.newKeySet();

    @AfterAll
    static void everyKindOfThreadWasStruck() {
        assertThat(STRUCK)
                .contains(
                        "EventReader",
                        "RequestReader",
                        "WorkerPool",
                        "DeadlineTimer",
                        "SendQueue",
                        "Batcher",
                        "ReconnectingTransport");
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4})
    void everyQueueGoesOnAndEveryEventIsAccountedFor(long seed) {
        try (ErrorInjector errors = new ErrorInjector(seed);
                TestApp app = new TestApp()) {
            Probe probe = new Probe(errors);
            probe.hook = (transport, method, arguments) -> errors.mayStrike(40);
            // An error after these two would lose the test's own proxy around what they made, which no transport has.
            probe.after = (transport, method, arguments) -> {
                if (!method.equals("source") && !method.equals("open")) {
                    errors.mayStrike(40);
                }
            };
            app.script.step = message -> {
                if (message.payload().id() % 10 == 0) {
                    throw new PermanentFailure("every tenth");
                } else if (message.payload().id() % 10 == 1 && message.attempt() == 1) {
                    throw new IllegalStateException("once");
                }
                app.script.note(message.payload());
            };
            probe.under(app)
                    .with(Timekeeper.class, errors)
                    .with("queue.concurrency", "4")
                    .with("queue.lease", "200ms")
                    .with("queue.retry-delay", "5ms")
                    .with("queue.max-retry-delay", "5ms")
                    .with("queue.max-attempts", "1000")
                    .with("client.timeout", "1s")
                    .with("client.publish-timeout", "1s")
                    .start(Shop.BEANS);
            Shop.Calls calls = app.get(Shop.Calls.class);
            List<CompletableFuture<?>> sent = new ArrayList<>();
            List<CompletableFuture<?>> requests = new ArrayList<>();

            errors.arm(60);
            await().atMost(Duration.ofMinutes(2)).until(() -> {
                for (int i = 0; i < 3; i++) {
                    sent.add(calls.createdAsync(new Order(sent.size() + 1), Headers.empty())
                            .toCompletableFuture());
                }
                requests.add(calls.getAsync(new Order(1_000_002 + 10L * requests.size()))
                        .toCompletableFuture());
                return errors.isSpent();
            });

            await("every call ends")
                    .until(() -> Stream.concat(sent.stream(), requests.stream()).allMatch(Future::isDone));
            Set<Long> confirmed = LongStream.rangeClosed(1, sent.size())
                    .filter(id -> !sent.get((int) id - 1).isCompletedExceptionally())
                    .boxed()
                    .collect(Collectors.toSet());
            assertThat(confirmed).isNotEmpty();
            await().untilAsserted(
                            () -> assertThat(app.readiness().getStatus()).isEqualTo(HealthCheckResponse.Status.UP));
            await().pollInterval(Duration.ofMillis(50))
                    .untilAsserted(() -> assertThat(unaccounted(app, confirmed)).isEmpty());
            assertThat(app.script.seen(Run.class).stream().map(Run::id).filter(id -> id > 1_000_000))
                    .as("requests that ran")
                    .doesNotHaveDuplicates();
            assertEveryWorkerRuns(app, calls);
            STRUCK.addAll(errors.struck());
        }
    }

    private static Set<Long> unaccounted(TestApp app, Set<Long> confirmed) {
        Set<Long> missing = new HashSet<>(confirmed);
        app.script.seen(Order.class).forEach(order -> missing.remove(order.id()));
        String cursor = null;
        do {
            DeadLetterPage page = app.get(DeadLetters.class).list(Shop.CREATED, cursor, 1000);
            page.letters().stream()
                    .filter(letter -> letter.reason().equals(Reasons.PERMANENT_FAILURE))
                    .forEach(letter ->
                            missing.remove(Long.valueOf(new String(letter.bytes(), UTF_8).replaceAll("\\D", ""))));
            cursor = page.next();
        } while (cursor != null);
        return missing;
    }

    /** Four events and four requests must run at the same time. */
    private static void assertEveryWorkerRuns(TestApp app, Shop.Calls calls) {
        CountDownLatch running = new CountDownLatch(8);
        app.script.step = message -> {
            if (message.payload().id() >= 5_000_000) {
                running.countDown();
                running.await();
            }
        };
        for (int i = 0; i < 4; i++) {
            calls.created(new Order(5_000_000 + i));
            var unused = calls.getAsync(new Order(6_000_000 + i));
        }
        await("every worker").until(() -> running.getCount() == 0);
    }
}
