package dev.waybill.examples.orders.http;

import dev.waybill.Consumers;
import dev.waybill.DrainSummary;
import dev.waybill.examples.orders.security.RequiresApiKey;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;
import java.time.Duration;

/** Drains on demand, as a scheduler would call it once a day. */
@Path("/van")
@RequiresApiKey
@ApplicationScoped
public class VanResource {
    // Well below an HTTP client's patience, since a pass can overrun by one handler.
    private static final Duration BUDGET = Duration.ofSeconds(10);

    private final Consumers consumers;

    @Inject
    VanResource(Consumers consumers) {
        this.consumers = consumers;
    }

    /** Ships what is waiting. If the answer is not {@code empty}, call again. */
    @POST
    @Produces(MediaType.APPLICATION_JSON)
    public DrainSummary load() {
        return consumers.create("orders.reserved").drainOnce(BUDGET);
    }
}
