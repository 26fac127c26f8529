package dev.waybill.examples.billing.handlers;

import dev.waybill.EventPattern;
import dev.waybill.examples.billing.contract.Reference;
import dev.waybill.examples.billing.store.Invoices;
import jakarta.ejb.Stateless;

/** A handler on an EJB, in the transaction that the container gives each of its methods. */
@Stateless
public class Payments {
    @EventPattern("payments.received")
    public void received(Reference invoice, Invoices invoices) {
        invoices.lock(invoice.id()).markPaid();
    }
}
