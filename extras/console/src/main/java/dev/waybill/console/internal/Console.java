package dev.waybill.console.internal;

import dev.waybill.DeadLetters;
import dev.waybill.Queues;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.ws.rs.core.HttpHeaders;
import jakarta.ws.rs.core.SecurityContext;
import jakarta.ws.rs.core.UriInfo;

/** What the console's requests share. Injecting {@link Queues} also makes each replica join its group's channel. */
@ApplicationScoped
public class Console {
    private final PassLimiter passes = new PassLimiter();
    private final Overview overview = new Overview();

    @Inject
    Queues queues;

    @Inject
    DeadLetters deadLetters;

    @Inject
    Tokens tokens;

    public PageResource enter(HttpHeaders headers, SecurityContext security, UriInfo uri) {
        Access access =
                new Access(tokens, headers::getHeaderString, security::getUserPrincipal, security::isUserInRole);
        return new PageResource(
                access,
                uri.getRequestUri().getPath().endsWith("/"),
                new ApiResource(
                        access,
                        queues,
                        overview,
                        name -> new DeadLetterResource(
                                access, name, deadLetters, passes, overview, uri.getQueryParameters())));
    }
}
