package dev.waybill.examples.billing.store;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.util.UUID;

/** An invoice. Its id is that of its order, so an event that arrives twice cannot bill twice. */
@Entity
public class Invoice {
    @Id
    private UUID id;

    private String description;
    private long cents;
    private boolean mailed;
    private boolean paid;

    @SuppressWarnings("NullAway.Init") // JPA fills the fields in.
    protected Invoice() {}

    public Invoice(UUID id, String description, long cents) {
        this.id = id;
        this.description = description;
        this.cents = cents;
    }

    public UUID getId() {
        return id;
    }

    public String getDescription() {
        return description;
    }

    public long getCents() {
        return cents;
    }

    public boolean isMailed() {
        return mailed;
    }

    public boolean isPaid() {
        return paid;
    }

    public void markMailed() {
        mailed = true;
    }

    public void markPaid() {
        paid = true;
    }
}
