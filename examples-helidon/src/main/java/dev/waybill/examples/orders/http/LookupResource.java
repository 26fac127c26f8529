package dev.waybill.examples.orders.http;

import dev.waybill.examples.orders.contract.Order;
import dev.waybill.examples.orders.contract.OrderClient;
import dev.waybill.examples.orders.contract.OrderId;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.HeaderParam;
import jakarta.ws.rs.NotFoundException;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Asks for an order by message, as another service would. It checks no key but passes on the caller's, so the guard on
 * the handler decides.
 */
@Path("/lookups")
@ApplicationScoped
public class LookupResource {
    private final OrderClient client;

    @Inject
    LookupResource(OrderClient client) {
        this.client = client;
    }

    /** Sends {@code order.get} and waits for its answer. */
    @GET
    @Path("/{id}")
    @Produces(MediaType.APPLICATION_JSON)
    public Order lookUp(@PathParam("id") UUID id, @HeaderParam(OrderClient.API_KEY) @Nullable String apiKey) {
        return client.get(new OrderId(id), id, Optional.ofNullable(apiKey)).orElseThrow(NotFoundException::new);
    }
}
