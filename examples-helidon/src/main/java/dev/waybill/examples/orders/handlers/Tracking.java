package dev.waybill.examples.orders.handlers;

import dev.waybill.Broadcast;
import dev.waybill.EventPattern;
import dev.waybill.MessageContext;
import dev.waybill.examples.orders.contract.OrderId;
import dev.waybill.examples.orders.contract.ParcelClient;
import dev.waybill.examples.orders.contract.ParcelClient.Parcel;
import dev.waybill.examples.orders.journal.Journal;
import jakarta.enterprise.context.ApplicationScoped;

/** Follows parcels. The carrier is always busy at first, which must not let a delivery overtake its dispatch. */
@ApplicationScoped
class Tracking {
    @EventPattern(value = "parcels.sent", topic = ParcelClient.PARCELS)
    void sent(MessageContext<Parcel> message, Journal journal) {
        if (message.attempt() == 1) {
            throw new IllegalStateException("the carrier is busy");
        }
        journal.add(message, "handed to the carrier");
    }

    @EventPattern(value = "parcels.delivered", topic = ParcelClient.PARCELS)
    void delivered(MessageContext<Parcel> message, Journal journal) {
        journal.add(message, "signed for");
    }

    @EventPattern("orders.remind")
    void remind(MessageContext<OrderId> message, Journal journal) {
        journal.add(message, "asked for a review");
    }

    @EventPattern("orders.changed")
    @Broadcast
    void changed(MessageContext<OrderId> message, Journal journal) {
        journal.add(message, "heard by this replica, as by every other");
    }
}
