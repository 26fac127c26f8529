package dev.waybill.examples.billing.security;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.container.ContainerRequestFilter;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.ext.Provider;
import java.security.MessageDigest;

/** Refuses every HTTP request that lacks the key. */
@Provider
@ApplicationScoped
public class ApiKeyFilter implements ContainerRequestFilter {
    @Inject
    ApiKey key;

    @Override
    public void filter(ContainerRequestContext request) {
        String given = requireNonNullElse(request.getHeaderString("X-Api-Key"), "");
        if (!MessageDigest.isEqual(given.getBytes(UTF_8), key.value().getBytes(UTF_8))) {
            request.abortWith(Response.status(Response.Status.FORBIDDEN).build());
        }
    }
}
