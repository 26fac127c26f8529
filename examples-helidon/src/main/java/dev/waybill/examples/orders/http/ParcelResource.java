package dev.waybill.examples.orders.http;

import dev.waybill.examples.orders.contract.OrderId;
import dev.waybill.examples.orders.contract.ParcelClient;
import dev.waybill.examples.orders.security.RequiresApiKey;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import java.time.Duration;
import java.util.UUID;

/** Publishes what happens to an order's parcel. */
@Path("/parcels/{orderId}")
@RequiresApiKey
@ApplicationScoped
public class ParcelResource {
    private static final Duration REMINDER_DELAY = Duration.ofSeconds(2);

    private final ParcelClient parcels;

    @Inject
    ParcelResource(ParcelClient parcels) {
        this.parcels = parcels;
    }

    /** Reports the dispatch, and straight after it the delivery. */
    @POST
    public void deliver(@PathParam("orderId") UUID orderId) {
        ParcelClient.Parcel parcel = new ParcelClient.Parcel(orderId);
        parcels.sent(parcel, orderId);
        parcels.delivered(parcel, orderId);
    }

    /** Asks for a review a little later. */
    @POST
    @Path("/reminder")
    public void remind(@PathParam("orderId") UUID orderId) {
        parcels.remind(new OrderId(orderId), REMINDER_DELAY, orderId);
    }

    /** Tells all replicas of a change. */
    @POST
    @Path("/change")
    public void change(@PathParam("orderId") UUID orderId) {
        parcels.changed(new OrderId(orderId), orderId);
    }
}
