package dev.waybill.examples.billing.handlers;

import dev.waybill.Consumers;
import jakarta.ejb.Schedule;
import jakarta.ejb.Singleton;
import jakarta.ejb.TransactionAttribute;
import jakarta.ejb.TransactionAttributeType;
import jakarta.inject.Inject;
import java.time.Duration;

/** Drains the mailroom's queue on a schedule. A real one would run nightly. */
@Singleton
public class MailRound {
    @Inject
    Consumers consumers;

    @Schedule(hour = "*", minute = "*", second = "*/3", persistent = false)
    @TransactionAttribute(TransactionAttributeType.NOT_SUPPORTED)
    void run() {
        consumers.create("invoices.issued").drainOnce(Duration.ofSeconds(2));
    }
}
