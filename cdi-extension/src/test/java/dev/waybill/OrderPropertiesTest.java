package dev.waybill;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.waybill.spi.Wire;
import dev.waybill.support.Logs;
import dev.waybill.support.TestApp;
import jakarta.enterprise.context.ApplicationScoped;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Collectors;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.constraints.Size;

/** Runs an ordered queue through random keys, failures, stops, pauses, outages and changes of owner. */
class OrderPropertiesTest {
    private static final String PATTERN = "steps";
    private static final int MAX_ATTEMPTS = 3;

    enum Fate {
        HANDLED,
        FAILS_ONCE,
        ASKS_TO_WAIT,
        REJECTED,
        ALWAYS_FAILS
    }

    enum Action {
        PUBLISH,
        PUBLISH_MANY,
        PUBLISH_TO_ONE_KEY,
        RESTART_A_CONSUMER,
        PAUSE_ONE,
        RESUME_ALL,
        OUTAGE
    }

    record Step(@OrderingKey int key, int number, Fate fate) {}

    @ApplicationScoped
    static class Single {
        @EventPattern(PATTERN)
        void on(MessageContext<Step> message, Model model) {
            model.run(List.of(message));
        }
    }

    @ApplicationScoped
    static class Batched {
        @EventPattern(PATTERN)
        void on(Batch<Step> batch, Model model) {
            model.run(batch.messages());
        }
    }

    /** What must hold whenever a handler starts. */
    static class Model {
        final Map<Integer, Integer> sent = new HashMap<>();
        final Map<Integer, Integer> ended = new ConcurrentHashMap<>();
        final Set<Step> tried = ConcurrentHashMap.newKeySet();
        final Set<Integer> running = ConcurrentHashMap.newKeySet();
        final Queue<String> violations = new ConcurrentLinkedQueue<>();
        volatile boolean outage;

        void run(List<? extends MessageContext<Step>> batch) {
            Set<Integer> keys =
                    batch.stream().map(message -> message.payload().key()).collect(Collectors.toSet());
            // Only an owner that has lost its connection may overlap with the next, or repeat an event.
            keys.stream()
                    .filter(key -> !running.add(key) && !outage)
                    .forEach(key -> violations.add("two at once of " + key));
            try {
                Map<Integer, Integer> next = new HashMap<>();
                for (MessageContext<Step> message : batch) {
                    Step step = message.payload();
                    int due = next.getOrDefault(step.key(), ended.getOrDefault(step.key(), 0));
                    if (step.number() > due || (step.number() < due && !outage)) {
                        violations.add(step + " in place of " + due);
                    }
                    next.put(step.key(), Math.max(due, step.number() + 1));
                }
                batch.forEach(message -> fail(message, batch.size() == 1));
                next.forEach(this::end);
            } finally {
                running.removeAll(keys);
            }
        }

        private void fail(MessageContext<Step> message, boolean alone) {
            Step step = message.payload();
            boolean first = step.fate() != Fate.HANDLED && tried.add(step);
            if (step.fate() == Fate.ASKS_TO_WAIT && first) {
                throw new RetryLater(Duration.ofMillis(2));
            }
            if (step.fate() == Fate.REJECTED
                    || step.fate() == Fate.ALWAYS_FAILS
                    || (step.fate() == Fate.FAILS_ONCE && first)) {
                if (alone && (step.fate() == Fate.REJECTED || message.attempt() >= MAX_ATTEMPTS)) {
                    end(step.key(), step.number() + 1);
                }
                throw step.fate() == Fate.REJECTED
                        ? new PermanentFailure("on purpose")
                        : new IllegalStateException("on purpose");
            }
        }

        private void end(int key, int count) {
            ended.merge(key, count, Math::max);
        }
    }

    @Property(tries = 24, seed = "1812", shrinking = ShrinkingMode.OFF)
    void noEventStartsBeforeItsPredecessorHasEnded(
            @ForAll long seed, @ForAll boolean batches, @ForAll @Size(min = 10, max = 40) List<Action> actions) {
        Random random = new Random(seed);
        Model model = new Model();
        try (Logs quiet = new Logs();
                TestApp one = new TestApp();
                TestApp two = one.replica()) {
            List<TestApp> replicas = List.of(one, two);
            List<EventConsumer> consumers = new ArrayList<>();
            for (TestApp replica : replicas) {
                replica.with(Model.class, model)
                        .with("queue.autostart", "false")
                        .with("queue.concurrency", "" + (1 + random.nextInt(6)))
                        .with("queue.prefetch", "" + (1 + random.nextInt(60)))
                        .with("queue.batch-size", "5")
                        .with("queue.max-attempts", "" + MAX_ATTEMPTS)
                        .with("queue.retry-delay", "1ms")
                        .start(batches ? Batched.class : Single.class);
                consumers.add(started(replica));
            }
            for (Action action : actions) {
                int which = random.nextInt(2);
                switch (action) {
                    case PUBLISH -> publish(one, model, random, 1, 8);
                    case PUBLISH_MANY -> publish(one, model, random, 100, 8);
                    case PUBLISH_TO_ONE_KEY -> publish(one, model, random, 40, 1);
                    case RESTART_A_CONSUMER -> {
                        consumers.get(which).stop();
                        consumers.set(which, started(replicas.get(which)));
                    }
                    case PAUSE_ONE -> replicas.get(which).get(Queues.class).pause(PATTERN);
                    case RESUME_ALL ->
                        replicas.forEach(replica -> replica.get(Queues.class).resume(PATTERN));
                    case OUTAGE -> {
                        if (seed % 3 == 0) {
                            model.outage = true;
                            one.broker().setReachable(false);
                            one.broker().setReachable(true);
                        }
                    }
                }
            }
            replicas.forEach(replica -> replica.get(Queues.class).resume(PATTERN));

            await().atMost(Duration.ofSeconds(60))
                    .pollInterval(Duration.ofMillis(10))
                    .until(() -> model.ended.equals(model.sent) || !model.violations.isEmpty());
            assertThat(model.violations).isEmpty();
        }
    }

    private static EventConsumer started(TestApp replica) {
        EventConsumer consumer = replica.get(Consumers.class).create();
        consumer.start();
        return consumer;
    }

    /** Half go with the key's header, and half as from a plain client. */
    private static void publish(TestApp app, Model model, Random random, int count, int keys) {
        for (int i = 0; i < count; i++) {
            int key = random.nextInt(keys);
            Fate fate = random.nextInt(8) == 0 ? Fate.values()[random.nextInt(Fate.values().length)] : Fate.HANDLED;
            String json = "{\"key\":" + key + ",\"number\":" + (model.sent.merge(key, 1, Integer::sum) - 1)
                    + ",\"fate\":\"" + fate + "\"}";
            app.publish(PATTERN, json, random.nextBoolean() ? Wire.KEY : "other", "" + key);
        }
    }
}
