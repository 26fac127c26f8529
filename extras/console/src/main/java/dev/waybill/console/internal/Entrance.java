package dev.waybill.console.internal;

import jakarta.ws.rs.Path;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.container.ContainerRequestFilter;
import jakarta.ws.rs.container.PreMatching;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.HttpHeaders;
import jakarta.ws.rs.core.SecurityContext;
import jakarta.ws.rs.core.UriInfo;
import java.net.URI;

/**
 * The root resource. Jersey's servlet scan adds even an interface to the user's own application, where it cannot be
 * instantiated. So its path is one that nobody asks for, and {@link Prefix} leads the console's requests there.
 */
@Path(Entrance.PATH)
public interface Entrance {
    String PATH = "waybill-console-entrance";

    @Path("/")
    PageResource enter(@Context HttpHeaders headers, @Context SecurityContext security, @Context UriInfo uri);

    /** Puts the entrance's path before that of a request. It has no {@code @Provider}, so no scan finds it. */
    @PreMatching
    final class Prefix implements ContainerRequestFilter {
        @Override
        public void filter(ContainerRequestContext request) {
            UriInfo uri = request.getUriInfo();
            URI asked = uri.getRequestUri();
            String base = uri.getBaseUri().getRawPath().replaceFirst("/$", "");
            request.setRequestUri(uri.getRequestUriBuilder()
                    .replacePath(base + "/" + PATH + asked.getRawPath().substring(base.length()))
                    .build());
        }
    }
}
