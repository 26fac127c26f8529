package dev.waybill.examples.orders.contract;

import static dev.waybill.examples.orders.contract.OrderClient.ORDER_ID;

import dev.waybill.Delay;
import dev.waybill.EventPattern;
import dev.waybill.Header;
import dev.waybill.MessageClient;
import dev.waybill.OrderingKey;
import jakarta.validation.constraints.NotNull;
import java.time.Duration;
import java.util.UUID;

/** Sends what happens to an order's parcel. */
@MessageClient
public interface ParcelClient {
    /** The topic that keeps a parcel's events in one queue. */
    String PARCELS = "parcels";

    /** A parcel, whose events are handled in the order of their sends. */
    record Parcel(@OrderingKey @NotNull UUID orderId) {}

    /** Says that it has left. */
    @EventPattern(value = "parcels.sent", topic = PARCELS)
    void sent(Parcel parcel, @Header(ORDER_ID) UUID orderId);

    /** Says that it has arrived. */
    @EventPattern(value = "parcels.delivered", topic = PARCELS)
    void delivered(Parcel parcel, @Header(ORDER_ID) UUID orderId);

    /** Is published now, and handled after the delay. */
    @EventPattern("orders.remind")
    void remind(OrderId order, @Delay Duration after, @Header(ORDER_ID) UUID orderId);

    /** Tells every replica that what it remembers of an order is out of date. */
    @EventPattern("orders.changed")
    void changed(OrderId order, @Header(ORDER_ID) UUID orderId);
}
