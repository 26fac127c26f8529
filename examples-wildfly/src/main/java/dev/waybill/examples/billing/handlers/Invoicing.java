package dev.waybill.examples.billing.handlers;

import dev.waybill.EventPattern;
import dev.waybill.PermanentFailure;
import dev.waybill.examples.billing.contract.BillingEvents;
import dev.waybill.examples.billing.contract.Charge;
import dev.waybill.examples.billing.contract.OrderCreated;
import dev.waybill.examples.billing.contract.Orders;
import dev.waybill.examples.billing.contract.Reference;
import dev.waybill.examples.billing.security.ApiKey;
import dev.waybill.examples.billing.store.Invoice;
import dev.waybill.examples.billing.store.Invoices;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.transaction.Transactional;

/** Issues an invoice for each order or charge. An event is acknowledged only after its transaction commits. */
@ApplicationScoped
@Transactional
public class Invoicing {
    private static final long CENTS_FOR_A_CHARGE = 2500;

    @Inject
    Invoices invoices;

    @Inject
    BillingEvents events;

    @Inject
    Orders orders;

    @Inject
    PriceList prices;

    @Inject
    ApiKey key;

    @EventPattern("charges.entered")
    void chargeEntered(Charge charge) {
        issue(charge, CENTS_FOR_A_CHARGE);
    }

    /** Asks the orders service what to bill. If that is down, a call throws and the event is retried. */
    @EventPattern(value = "orders.created", version = 2)
    void orderCreated(OrderCreated event) {
        Charge charge = orders.get(new Reference(event.orderId()), event.orderId(), key.value())
                .orElseThrow(() -> new PermanentFailure("The orders service knows no order " + event.orderId()));
        issue(charge, prices.centsFor(charge.sku()));
    }

    @EventPattern("orders.created")
    void orderCreatedV1(OrderCreated event) {
        orderCreated(event);
    }

    private void issue(Charge charge, long centsEach) {
        if (invoices.find(charge.id()).isEmpty()) {
            invoices.add(
                    new Invoice(charge.id(), charge.quantity() + " x " + charge.sku(), charge.quantity() * centsEach));
            events.invoiceIssued(new Reference(charge.id()));
        }
    }
}
