package dev.waybill.examples.orders.http;

import dev.waybill.examples.orders.security.RequiresApiKey;
import dev.waybill.examples.orders.store.Warehouse;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.validation.Valid;
import jakarta.validation.constraints.NotNull;
import jakarta.validation.constraints.PositiveOrZero;
import jakarta.ws.rs.Consumes;
import jakarta.ws.rs.PUT;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.core.MediaType;

/** Fills the warehouse's shelves. */
@Path("/stock")
@RequiresApiKey
@ApplicationScoped
public class StockResource {
    private final Warehouse warehouse;

    @Inject
    StockResource(Warehouse warehouse) {
        this.warehouse = warehouse;
    }

    /** The body of {@code PUT /stock/{sku}}. */
    public record Level(@NotNull @PositiveOrZero Integer quantity) {}

    /** Sets how many there are, and lists the product if it is new. */
    @PUT
    @Path("/{sku}")
    @Consumes(MediaType.APPLICATION_JSON)
    public void stock(@PathParam("sku") String sku, @NotNull @Valid Level body) {
        warehouse.stock(sku, body.quantity());
    }
}
