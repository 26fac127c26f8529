package dev.waybill.examples.billing.store;

import jakarta.enterprise.context.ApplicationScoped;
import jakarta.persistence.EntityManager;
import jakarta.persistence.LockModeType;
import jakarta.persistence.PersistenceContext;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.UUID;

/** Finds and stores invoices, in the caller's transaction. */
@ApplicationScoped
public class Invoices {
    @PersistenceContext
    @SuppressWarnings("NullAway.Init") // The container injects it.
    EntityManager entities;

    public Optional<Invoice> find(UUID id) {
        return Optional.ofNullable(entities.find(Invoice.class, id));
    }

    /** Locks an invoice for a change. One that is not committed yet fails the handler, whose retry will find it. */
    public Invoice lock(UUID id) {
        return Optional.ofNullable(entities.find(Invoice.class, id, LockModeType.PESSIMISTIC_WRITE))
                .orElseThrow(() -> new NoSuchElementException("There is no invoice " + id));
    }

    public void add(Invoice invoice) {
        entities.persist(invoice);
    }
}
