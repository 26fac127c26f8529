package dev.waybill.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.Consumers;
import dev.waybill.DeadLettered;
import dev.waybill.EventPattern;
import dev.waybill.Header;
import dev.waybill.Headers;
import dev.waybill.MessageClient;
import dev.waybill.MessageContext;
import dev.waybill.MessagePattern;
import dev.waybill.MessageRemoteException;
import dev.waybill.MessageTimeoutException;
import dev.waybill.NoRouteException;
import dev.waybill.PermanentFailure;
import dev.waybill.Reasons;
import dev.waybill.ReplyException;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import jakarta.validation.constraints.Positive;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jboss.weld.junit5.auto.AddBeanClasses;
import org.junit.jupiter.api.Test;

@WaybillTest
@AddBeanClasses(TestBrokerTest.Billing.class)
class TestBrokerTest {
    record Order(@Positive int id) {}

    record OrderV2(int id, String item) {}

    record Bill(int id, long cents) {}

    @MessageClient
    interface Calls {
        @MessagePattern("price.get")
        Optional<Long> price(Order order);

        @EventPattern("orders.billed")
        void billed(Bill bill, @Header("tenant") String tenant);

        @EventPattern("orders.shipped")
        void shipped(List<Order> orders);

        @EventPattern("ball")
        void ball(int hits);
    }

    @ApplicationScoped
    static class Billing {
        private final List<Object> seen = new CopyOnWriteArrayList<>();

        List<Object> seen() {
            return seen;
        }

        @EventPattern("orders.placed")
        void placed(MessageContext<Order> message, Calls calls) {
            seen.add(message.attempt());
            long cents = calls.price(message.payload()).orElseThrow(() -> new PermanentFailure("no price"));
            calls.billed(new Bill(message.payload().id(), cents), requireNonNullElse(message.header("tenant"), "none"));
        }

        @EventPattern(value = "orders.placed", version = 2)
        void placedV2(OrderV2 order) {
            seen.add(order);
        }

        @EventPattern("orders.shipped")
        void shipped(List<Order> orders) {
            seen.add(orders);
        }

        @EventPattern("ball")
        void ball(int hits, Calls calls) {
            if (hits < 500) {
                calls.ball(hits + 1);
            }
        }

        void dead(@Observes DeadLettered event) throws InterruptedException {
            Thread.sleep(20); // A slow observer, which awaitQuiet must wait for.
            seen.add(event.reason());
        }
    }

    @Inject
    TestBroker broker;

    @Inject
    Billing billing;

    @Inject
    Calls calls;

    @Inject
    Consumers consumers;

    @Test
    void aPublishedCloudEventShowsItsDataAndAttributes() {
        broker.stub("price.get", Order.class, order -> 5L);

        broker.send("orders.placed", new Order(7));
        broker.awaitQuiet();

        Published billed = broker.published("orders.billed").get(0);
        assertThat(billed.payload(Bill.class)).isEqualTo(new Bill(7, 5));
        assertThat(billed.header("ce-type")).isEqualTo("orders.billed");
    }

    @Test
    void aHandlerCallsAStubAndItsEventIsRecorded() {
        broker.stub("price.get", Order.class, order -> order.id() * 100L);

        broker.send("orders.placed", new Order(7), Headers.of("Tenant", "north"));
        broker.awaitQuiet();

        assertThat(broker.published("price.get", Order.class)).containsExactly(new Order(7));
        assertThat(broker.published("orders.billed", Bill.class)).containsExactly(new Bill(7, 700));
        assertThat(broker.published("orders.billed").get(0).header("TENANT")).isEqualTo("north");
    }

    @Test
    void thePayloadChoosesTheVersion() {
        broker.send("orders.placed", new OrderV2(1, "tea"));
        broker.awaitQuiet();

        assertThat(billing.seen()).containsExactly(new OrderV2(1, "tea"));
    }

    @Test
    void fiveRetriesComeExactlyWhenTheClockReachesThem() {
        broker.stub("price.get", Order.class, order -> {
            throw new MessageTimeoutException("no answer");
        });
        broker.send("orders.placed", new Order(1));

        broker.advance(Duration.ofMillis(999));
        assertThat(billing.seen()).containsExactly(1);
        broker.advance(Duration.ofMillis(1));
        assertThat(billing.seen()).containsExactly(1, 2);
        broker.advance(Duration.ofSeconds(2 + 4 + 8 + 16));

        assertThat(billing.seen()).containsExactly(1, 2, 3, 4, 5, 6, Reasons.ATTEMPTS_EXHAUSTED);
        assertThat(broker.deadLetters("orders.placed").get(0).error()).contains("no answer");
    }

    @Test
    void rawBytesAreNotChecked() {
        broker.sendRaw("orders.placed", "{\"id\":-1}".getBytes(UTF_8), Headers.empty());
        broker.awaitQuiet();

        assertThat(billing.seen()).containsExactly(Reasons.INVALID_PAYLOAD);
        assertThat(broker.deadLetters("orders.placed").get(0).bytes())
                .asString(UTF_8)
                .isEqualTo("{\"id\":-1}");
    }

    @Test
    void quietComesOnlyAtTheEndOfAChain() {
        broker.send("ball", 0);
        broker.awaitQuiet();

        assertThat(broker.published("ball", int.class)).hasSize(500).endsWith(500);
    }

    @Test
    void aQueueWithoutAutostartWaitsForItsDrain() {
        calls.shipped(List.of(new Order(3)));
        broker.awaitQuiet();
        assertThat(billing.seen()).isEmpty();

        consumers.create("orders.shipped").drainOnce();

        assertThat(billing.seen()).containsExactly(List.of(new Order(3)));
        assertThat(broker.published("orders.shipped").get(0).payload(Object.class))
                .isEqualTo(List.of(new Order(3)));
    }

    @Test
    void aStubCanAnswerNothingOrAnError() {
        assertThatThrownBy(() -> calls.price(new Order(1))).isInstanceOf(NoRouteException.class);

        broker.stub("price.get", Order.class, order -> Optional.empty());
        assertThat(calls.price(new Order(1))).isEmpty();

        broker.stub("price.get", Order.class, order -> {
            throw new ReplyException("closed", "Come back tomorrow");
        });
        assertThatThrownBy(() -> calls.price(new Order(1)))
                .isInstanceOfSatisfying(
                        MessageRemoteException.class, e -> assertThat(e.code()).isEqualTo("closed"));

        broker.stub("price.get", Bill.class, Bill::cents);
        assertThatThrownBy(() -> calls.price(new Order(1))).hasMessageContaining("The stub of 'price.get' failed");
    }

    @Test
    void aMisspeltPatternFailsAndDoesNotReadAsEmpty() {
        assertThatThrownBy(() -> broker.published("orders.biled")).hasMessageContaining("orders.biled");
        assertThatThrownBy(() -> broker.deadLetters("orders.plaed")).hasMessageContaining("orders.plaed");
        assertThatThrownBy(() -> broker.sendRaw("orders.plaed", new byte[0], Headers.empty()))
                .hasMessageContaining("orders.plaed");
        assertThatThrownBy(() -> broker.send("orders.placed", "text")).hasMessageContaining("takes a java.lang.String");
    }
}
