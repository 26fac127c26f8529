package dev.waybill.examples.billing.handlers;

import dev.waybill.EventPattern;
import dev.waybill.examples.billing.contract.Reference;
import dev.waybill.examples.billing.store.Invoices;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.transaction.Transactional;

/** Mails invoices. Its queue has {@code autostart=false}, so it runs only when {@link MailRound} drains it. */
@ApplicationScoped
public class Mailroom {
    @Transactional
    @EventPattern("invoices.issued")
    void mail(Reference invoice, Invoices invoices) {
        invoices.lock(invoice.id()).markMailed();
    }
}
