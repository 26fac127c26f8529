package dev.waybill.examples.orders.http;

import dev.waybill.asyncapi.AsyncApi;
import dev.waybill.examples.orders.security.RequiresApiKey;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;

/** Serves the contracts. It asks for the key because the document names the brokers' hosts. */
@Path("/asyncapi")
@RequiresApiKey
@ApplicationScoped
public class AsyncApiResource {
    private final AsyncApi api;

    @Inject
    AsyncApiResource(AsyncApi api) {
        this.api = api;
    }

    /** The AsyncAPI 3 document. */
    @GET
    @Produces(MediaType.APPLICATION_JSON)
    public String document() {
        return api.json();
    }
}
