package dev.waybill.examples.billing.http;

import dev.waybill.examples.billing.contract.BillingEvents;
import dev.waybill.examples.billing.contract.Charge;
import dev.waybill.examples.billing.contract.Reference;
import dev.waybill.examples.billing.store.Invoices;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.validation.Valid;
import jakarta.validation.constraints.NotNull;
import jakarta.ws.rs.Consumes;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.util.UUID;

/** Shows invoices, and takes charges and payments, which handlers then apply. */
@Path("/invoices")
@ApplicationScoped
@Produces(MediaType.APPLICATION_JSON)
public class InvoiceResource {
    @Inject
    Invoices invoices;

    @Inject
    BillingEvents events;

    /** Answers once the broker has the event. The caller chooses the id, so it can safely send a charge again. */
    @POST
    @Consumes(MediaType.APPLICATION_JSON)
    public Response charge(@NotNull @Valid Charge charge) {
        events.chargeEntered(charge);
        return Response.accepted().build();
    }

    @POST
    @Path("/{id}/payment")
    public Response pay(@PathParam("id") UUID id) {
        events.paymentReceived(new Reference(id));
        return Response.accepted().build();
    }

    @GET
    @Path("/{id}")
    public Response get(@PathParam("id") UUID id) {
        return invoices.find(id)
                .map(Response::ok)
                .orElseGet(() -> Response.status(Response.Status.NOT_FOUND))
                .build();
    }
}
