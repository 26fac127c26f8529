package dev.waybill.examples.billing.handlers;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.DeadLetter;
import dev.waybill.MessageTimeoutException;
import dev.waybill.Reasons;
import dev.waybill.examples.billing.contract.Charge;
import dev.waybill.examples.billing.contract.OrderCreated;
import dev.waybill.examples.billing.contract.Reference;
import dev.waybill.examples.billing.store.Invoice;
import dev.waybill.examples.billing.store.Invoices;
import dev.waybill.testkit.TestBroker;
import dev.waybill.testkit.WaybillTest;
import io.smallrye.config.inject.ConfigExtension;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Inject;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.jboss.weld.junit5.auto.AddBeanClasses;
import org.jboss.weld.junit5.auto.AddExtensions;
import org.jboss.weld.junit5.auto.ExcludeBean;
import org.junit.jupiter.api.Test;

@WaybillTest
@AddExtensions(ConfigExtension.class)
@AddBeanClasses(Invoicing.class)
class InvoicingTest {
    private final UUID id = UUID.randomUUID();
    private final Map<UUID, Invoice> stored = new ConcurrentHashMap<>();

    @Inject
    TestBroker broker;

    @Produces
    @ExcludeBean
    final Invoices invoices = new Invoices() {
        @Override
        public Optional<Invoice> find(UUID wanted) {
            return Optional.ofNullable(stored.get(wanted));
        }

        @Override
        public void add(Invoice invoice) {
            stored.put(invoice.getId(), invoice);
        }
    };

    @Produces
    @ExcludeBean
    final PriceList prices = sku -> 100;

    @Test
    void anOrderIsBilledOnceHoweverOftenItIsAnnounced() {
        broker.stub("order.get", Reference.class, order -> new Charge(order.id(), "teapot", 3));

        broker.send("orders.created", new OrderCreated(id));
        broker.send("orders.created", new OrderCreated(id));
        broker.awaitQuiet();

        assertThat(stored.get(id).getCents()).isEqualTo(300);
        assertThat(broker.published("invoices.issued", Reference.class)).containsExactly(new Reference(id));
    }

    @Test
    void whileTheOrdersServiceIsDownTheEventIsRetriedAndThenKept() {
        broker.stub("order.get", Reference.class, order -> {
            throw new MessageTimeoutException("No answer");
        });

        broker.send("orders.created", new OrderCreated(id));
        broker.advance(Duration.ofMinutes(1));

        assertThat(broker.published("order.get")).hasSize(5);
        assertThat(broker.deadLetters("orders.created"))
                .extracting(DeadLetter::reason)
                .containsExactly(Reasons.ATTEMPTS_EXHAUSTED);
        assertThat(stored).isEmpty();
    }
}
