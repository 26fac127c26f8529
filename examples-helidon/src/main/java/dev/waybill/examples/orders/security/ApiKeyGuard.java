package dev.waybill.examples.orders.security;

import dev.waybill.DeliveryGuard;
import dev.waybill.InboundMessage;
import dev.waybill.examples.orders.journal.Journal;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;

/** Denies a message that lacks the API key, before its body is decoded. */
@ApplicationScoped
public class ApiKeyGuard implements DeliveryGuard {
    private final ApiKey key;
    private final Journal journal;

    @Inject
    ApiKeyGuard(ApiKey key, Journal journal) {
        this.key = key;
        this.journal = journal;
    }

    @Override
    public boolean allows(InboundMessage message) {
        boolean allowed = key.isCarriedBy(message);
        if (!allowed) {
            journal.add(message, "denied: the API key is missing or wrong");
        }
        return allowed;
    }
}
