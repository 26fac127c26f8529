package dev.waybill;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.waybill.internal.time.ManualTime;
import dev.waybill.internal.time.Timekeeper;
import dev.waybill.support.Shop;
import dev.waybill.support.Shop.Order;
import dev.waybill.support.TestApp;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Size;
import net.jqwik.api.lifecycle.AfterProperty;
import net.jqwik.api.lifecycle.BeforeProperty;
import org.eclipse.microprofile.health.HealthCheckResponse;

/** Drives consumer handles with random steps, beside a model of their states. */
class ConsumerPropertiesTest {
    private static final int CONCURRENCY = 3;

    enum Step {
        PUBLISH,
        PUBLISH_FLAKY,
        PUBLISH_DOOMED,
        PUBLISH_MANY,
        START,
        DRAIN,
        STOP,
        NEW_HANDLE,
        PASS_TIME,
        OUTAGE
    }

    enum State {
        IDLE,
        STARTED,
        STOPPED
    }

    private final ManualTime time = new ManualTime();
    private final TestApp app = new TestApp()
            .with(Timekeeper.class, time)
            .with("queue.orders.created.autostart", "false")
            .with("queue.concurrency", Integer.toString(CONCURRENCY))
            .with("queue.prefetch", "8")
            .with("queue.max-attempts", "2");
    private final Map<Long, Step> published = new ConcurrentHashMap<>();
    private final Queue<Long> handled = new ConcurrentLinkedQueue<>();
    private final AtomicInteger running = new AtomicInteger();
    private final Queue<String> violations = new ConcurrentLinkedQueue<>();
    private volatile boolean mayRun;

    private EventConsumer handle;
    private State state;
    private long lastId;

    @BeforeProperty
    void deploy() {

        app.script.step = this::handle;
        app.start(Shop.BEANS);
    }

    @AfterProperty
    void undeploy() {
        app.close();
    }

    @Property(tries = 40, seed = "4101")
    void everyEventEndsOnceAndNothingRunsOutsideAStartOrADrain(@ForAll @Size(min = 5, max = 25) List<Step> steps) {
        published.clear();
        handled.clear();
        newHandle();

        steps.forEach(this::take);
        finish();

        DeadLetters dead = app.get(DeadLetters.class);
        assertThat(violations).isEmpty();
        assertThat(dead.list(Shop.CREATED, 1000).letters().stream().map(letter -> new String(letter.bytes(), UTF_8)))
                .containsExactlyInAnyOrderElementsOf(
                        ids(true).map(id -> "{\"id\":" + id + "}").toList());
        dead.deleteAll(Shop.CREATED);
        // Only a lost connection may repeat an event.
        assertThat(steps.contains(Step.OUTAGE) ? handled.stream().distinct() : handled.stream())
                .containsExactlyInAnyOrderElementsOf(ids(false).toList());
    }

    private void take(Step step) {
        switch (step) {
            case PUBLISH, PUBLISH_FLAKY, PUBLISH_DOOMED -> publish(step);
            case PUBLISH_MANY -> IntStream.range(0, 30).forEach(i -> publish(Step.PUBLISH));
            case START -> {
                state = state == State.STOPPED ? state : State.STARTED;
                mayRun = state == State.STARTED;
                handle.start();
            }
            case DRAIN -> drain();
            case STOP -> stop();
            case NEW_HANDLE -> {
                stop();
                newHandle();
            }
            case PASS_TIME -> time.advance(Duration.ofSeconds(1));
            case OUTAGE -> {
                app.broker().setReachable(false);
                app.broker().setReachable(true);
                await().until(() -> app.readiness().getStatus() == HealthCheckResponse.Status.UP);
            }
        }
    }

    private void drain() {
        if (state == State.IDLE) {
            mayRun = true;
            assertThat(handle.drainOnce().empty()).isTrue();
            mayRun = false;
            assertThat(running).hasValue(0);
        } else {
            assertThatThrownBy(handle::drainOnce)
                    .isInstanceOf(IllegalStateException.class)
                    .hasMessageContaining(state.name().toLowerCase(Locale.ROOT));
        }
    }

    private void stop() {
        handle.stop();
        state = State.STOPPED;
        mayRun = false;
        assertThat(running).hasValue(0);
    }

    private void newHandle() {
        handle = app.get(Consumers.class).create();
        state = State.IDLE;
    }

    private void finish() {
        take(Step.NEW_HANDLE);
        for (int attempt = 0; attempt < 3; attempt++) {
            drain();
            time.advance(Duration.ofSeconds(2));
        }
    }

    private void publish(Step kind) {
        published.put(++lastId, kind);
        app.get(Shop.Calls.class).created(new Order(lastId));
    }

    private Stream<Long> ids(boolean doomed) {
        return published.keySet().stream().filter(id -> (published.get(id) == Step.PUBLISH_DOOMED) == doomed);
    }

    private void handle(MessageContext<Order> message) {
        try {
            if (running.incrementAndGet() > CONCURRENCY || !mayRun) {
                violations.add(message + " began beside " + running + " others, while " + state);
            }
            Step kind = published.get(message.payload().id());
            if (kind == Step.PUBLISH_DOOMED || (kind == Step.PUBLISH_FLAKY && message.attempt() == 1)) {
                throw new IllegalStateException("failing on purpose");
            }
            handled.add(message.payload().id());
        } finally {
            running.decrementAndGet();
        }
    }
}
