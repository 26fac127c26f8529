package dev.waybill.console.internal;

import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.Feature;
import jakarta.ws.rs.core.FeatureContext;
import jakarta.ws.rs.core.HttpHeaders;
import jakarta.ws.rs.core.SecurityContext;
import jakarta.ws.rs.core.UriInfo;

/** The root resource. It is a feature too, since Jersey warns of any instance that is no provider. */
@Path("/")
public interface Entrance extends Feature {
    @Path("/")
    PageResource enter(@Context HttpHeaders headers, @Context SecurityContext security, @Context UriInfo uri);

    @Override
    default boolean configure(FeatureContext context) {
        return true;
    }
}
