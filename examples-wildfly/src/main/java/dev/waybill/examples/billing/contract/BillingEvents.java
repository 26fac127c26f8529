package dev.waybill.examples.billing.contract;

import dev.waybill.EventPattern;
import dev.waybill.MessageClient;

/** What billing publishes. */
@MessageClient
public interface BillingEvents {
    /** An operator wants something billed. */
    @EventPattern("charges.entered")
    void chargeEntered(Charge charge);

    /** The bank has the money for an invoice. */
    @EventPattern("payments.received")
    void paymentReceived(Reference invoice);

    /** An invoice is ready to be mailed. */
    @EventPattern("invoices.issued")
    void invoiceIssued(Reference invoice);
}
