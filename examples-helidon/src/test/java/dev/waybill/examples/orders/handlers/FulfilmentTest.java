package dev.waybill.examples.orders.handlers;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.DeadLetter;
import dev.waybill.Headers;
import dev.waybill.Reasons;
import dev.waybill.examples.orders.contract.OrderCreatedV2;
import dev.waybill.examples.orders.contract.OrderId;
import dev.waybill.examples.orders.store.Warehouse;
import dev.waybill.testkit.TestBroker;
import dev.waybill.testkit.WaybillTest;
import jakarta.inject.Inject;
import java.time.Duration;
import java.util.UUID;
import org.jboss.weld.junit5.auto.AddBeanClasses;
import org.junit.jupiter.api.Test;

@WaybillTest
@AddBeanClasses(Fulfilment.class)
class FulfilmentTest {
    private final UUID id = UUID.randomUUID();

    @Inject
    TestBroker broker;

    @Inject
    Warehouse warehouse;

    @Test
    void anOrderWaitsForItsStock() {
        broker.send("orders.created", new OrderCreatedV2(id, "kettle", 2));
        broker.advance(Duration.ofSeconds(5));
        assertThat(broker.published("orders.reserved")).isEmpty();

        warehouse.stock("kettle", 2);
        broker.advance(Duration.ofSeconds(5));

        assertThat(broker.published("orders.reserved", OrderId.class)).containsExactly(new OrderId(id));
    }

    @Test
    void anUnknownProductAndBrokenJsonAreKeptAtOnce() {
        broker.send("orders.created", new OrderCreatedV2(id, "unicorn", 1));
        broker.sendRaw("orders.created", "{".getBytes(UTF_8), Headers.empty());
        broker.awaitQuiet();

        assertThat(broker.deadLetters("orders.created"))
                .extracting(DeadLetter::reason)
                .containsExactly(Reasons.PERMANENT_FAILURE, Reasons.INVALID_PAYLOAD);
    }
}
