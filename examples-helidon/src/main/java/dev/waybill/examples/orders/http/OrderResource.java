package dev.waybill.examples.orders.http;

import dev.waybill.examples.orders.contract.Order;
import dev.waybill.examples.orders.contract.OrderClient;
import dev.waybill.examples.orders.contract.OrderCreatedV1;
import dev.waybill.examples.orders.contract.OrderCreatedV2;
import dev.waybill.examples.orders.security.RequiresApiKey;
import dev.waybill.examples.orders.store.OrderBook;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.validation.Valid;
import jakarta.validation.constraints.NotNull;
import jakarta.validation.constraints.Pattern;
import jakarta.validation.constraints.Positive;
import jakarta.ws.rs.Consumes;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.NotFoundException;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.net.URI;
import java.util.UUID;

/** Takes orders, and announces each with an event. */
@Path("/orders")
@RequiresApiKey
@Produces(MediaType.APPLICATION_JSON)
@ApplicationScoped
public class OrderResource {
    private static final String SKU = "[A-Za-z0-9-]{1,64}";

    private final OrderBook orders;
    private final OrderClient client;

    @Inject
    OrderResource(OrderBook orders, OrderClient client) {
        this.orders = orders;
        this.client = client;
    }

    /** The body of {@code POST /orders}. */
    public record NewOrder(
            @NotNull @Pattern(regexp = SKU) String sku,
            @Positive int quantity) {}

    /** The body of {@code POST /orders/legacy}. */
    public record LegacyOrder(
            @NotNull @Pattern(regexp = SKU) String sku) {}

    /** The order is stored first, because a consumer may ask for it before the publish returns. */
    @POST
    @Consumes(MediaType.APPLICATION_JSON)
    public Response place(@NotNull @Valid NewOrder body) {
        Order order = orders.place(body.sku(), body.quantity());
        client.created(new OrderCreatedV2(order.id(), order.sku(), order.quantity()), order.id());
        return created(order);
    }

    /** The older way to order, which still publishes version 1. */
    @POST
    @Path("/legacy")
    @Consumes(MediaType.APPLICATION_JSON)
    public Response placeLegacy(@NotNull @Valid LegacyOrder body) {
        Order order = orders.place(body.sku(), 1);
        client.createdV1(new OrderCreatedV1(order.id(), order.sku()), order.id());
        return created(order);
    }

    /** The order as it is now. */
    @GET
    @Path("/{id}")
    public Order get(@PathParam("id") UUID id) {
        return orders.find(id).orElseThrow(NotFoundException::new);
    }

    private static Response created(Order order) {
        return Response.created(URI.create("/orders/" + order.id()))
                .entity(order)
                .build();
    }
}
