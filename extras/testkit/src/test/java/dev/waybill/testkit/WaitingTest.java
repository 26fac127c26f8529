package dev.waybill.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.Broadcast;
import dev.waybill.Delay;
import dev.waybill.EventPattern;
import dev.waybill.MessageBus;
import dev.waybill.MessageClient;
import dev.waybill.OrderingKey;
import dev.waybill.Queues;
import dev.waybill.RetryLater;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.jboss.weld.junit5.auto.AddBeanClasses;
import org.junit.jupiter.api.Test;

/** The kit's clock moves delays, retries in place and the breaker. */
@WaybillTest
@AddBeanClasses(WaitingTest.Shop.class)
class WaitingTest {
    record Step(@OrderingKey String order, String what) {}

    @MessageClient
    interface Calls {
        @EventPattern("remind")
        void remind(String text, @Delay Duration delay);

        @EventPattern(value = "orders.step", topic = "orders")
        void step(Step step);
    }

    @ApplicationScoped
    static class Shop {
        private final List<String> seen = new CopyOnWriteArrayList<>();

        @Inject
        Calls calls;

        @Inject
        MessageBus bus;

        List<String> seen() {
            return seen;
        }

        @EventPattern("remind")
        void remind(String text) {
            seen.add(text);
        }

        @EventPattern(value = "orders.step", topic = "orders")
        void step(Step step) {
            seen.add(step.what());
            if (step.what().equals("fails")) {
                throw new IllegalStateException("on purpose");
            }
            if (step.what().equals("limited") && seen.size() == 1) {
                throw new RetryLater(Duration.ofHours(2));
            }
        }

        @EventPattern(value = "orders.seen", topic = "orders")
        @Broadcast
        void noted(String text) {
            seen.add(text);
        }

        @EventPattern("prices")
        @Broadcast
        void evict(String sku) {
            seen.add("evict " + sku);
            bus.publish("audit." + sku, new Step(sku, bus.request("price." + sku, sku, String.class)));
        }

        @EventPattern("prices")
        void store(String sku) {
            seen.add("store " + sku);
        }
    }

    @Inject
    TestBroker broker;

    @Inject
    Shop shop;

    @Inject
    Calls calls;

    @Inject
    Queues queues;

    @Test
    void aDelayEndsExactlyWhenTheClockReachesIt() {
        calls.remind("year", Duration.ofDays(365));
        calls.remind("day", Duration.ofDays(1));

        broker.advance(Duration.ofDays(1).minusMillis(1));
        assertThat(shop.seen()).isEmpty();
        broker.advance(Duration.ofMillis(1));
        assertThat(shop.seen()).containsExactly("day");
        broker.advance(Duration.ofDays(364));
        assertThat(shop.seen()).containsExactly("day", "year");
    }

    @Test
    void aFailingKeyIsQuietUntilItsRetryAndHoldsItsFollowers() {
        broker.send("orders.step", new Step("a", "fails"));
        IntStream.range(0, 1500).forEach(i -> calls.step(new Step("a", "follows")));
        broker.awaitQuiet();
        assertThat(shop.seen()).containsExactly("fails");

        broker.advance(Duration.ofSeconds(31));

        assertThat(shop.seen())
                .hasSize(1506)
                .startsWith("fails", "fails", "fails", "fails", "fails", "fails", "follows");
        assertThat(broker.deadLetters("orders")).singleElement().matches(letter -> letter.attempts() == 6);
        assertThat(broker.deadLetters("orders.step")).hasSize(1);
        assertThat(broker.published("orders.step", Step.class)).hasSize(1500);
    }

    @Test
    void retryLaterWaitsInPlace() {
        calls.step(new Step("a", "limited"));
        calls.step(new Step("a", "next"));

        broker.advance(Duration.ofMinutes(119));
        assertThat(shop.seen()).containsExactly("limited");
        broker.advance(Duration.ofMinutes(1));
        assertThat(shop.seen()).containsExactly("limited", "limited", "next");
    }

    @Test
    void aBroadcastRunsBesideItsGroupsHandlerAndTheBusIsRecorded() {
        broker.stub("price.tea", String.class, sku -> "dear");

        broker.send("prices", "tea");
        broker.awaitQuiet();

        assertThat(shop.seen()).containsExactlyInAnyOrder("evict tea", "store tea");
        assertThat(broker.published("audit.tea", Step.class)).containsExactly(new Step("tea", "dear"));
    }

    @Test
    void aTopicsQueueAndItsBroadcastEachPassOverTheOthersPatterns() {
        broker.send("orders.seen", "heard");
        calls.step(new Step("a", "handled"));
        broker.awaitQuiet();

        assertThat(shop.seen()).containsExactlyInAnyOrder("heard", "handled");
        assertThat(broker.deadLetters("orders")).isEmpty();
    }

    @Test
    void aPausedQueueIsQuiet() {
        queues.pauseGroup("remind");
        broker.awaitQuiet();
        broker.send("remind", "later");
        broker.awaitQuiet();
        assertThat(queues.get("remind").backlog()).hasValue(1);

        queues.resumeGroup("remind");
        broker.awaitQuiet();
        assertThat(shop.seen()).containsExactly("later");
    }
}
