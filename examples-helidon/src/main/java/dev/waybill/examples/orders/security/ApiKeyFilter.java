package dev.waybill.examples.orders.security;

import dev.waybill.examples.orders.contract.OrderClient;
import jakarta.annotation.Priority;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.ws.rs.Priorities;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.container.ContainerRequestFilter;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.ext.Provider;

/** Refuses an HTTP request that lacks the API key. */
@Provider
@RequiresApiKey
@Priority(Priorities.AUTHENTICATION)
@ApplicationScoped
public class ApiKeyFilter implements ContainerRequestFilter {
    private final ApiKey key;

    @Inject
    ApiKeyFilter(ApiKey key) {
        this.key = key;
    }

    @Override
    public void filter(ContainerRequestContext request) {
        if (!key.isCarriedBy(request::getHeaderString)) {
            request.abortWith(Response.status(Response.Status.FORBIDDEN)
                    .type(MediaType.TEXT_PLAIN)
                    .entity("The header " + OrderClient.API_KEY + " is missing or wrong\n")
                    .build());
        }
    }
}
