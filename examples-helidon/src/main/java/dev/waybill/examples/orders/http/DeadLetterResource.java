package dev.waybill.examples.orders.http;

import dev.waybill.DeadLetter;
import dev.waybill.DeadLetters;
import dev.waybill.examples.orders.contract.OrderClient;
import dev.waybill.examples.orders.security.RequiresApiKey;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.NotFoundException;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Lets an operator see the events that could not be handled, and send them round again. */
@Path("/dead-letters")
@RequiresApiKey
@ApplicationScoped
public class DeadLetterResource {
    private static final String PATTERN = "orders.created";

    private final DeadLetters deadLetters;

    @Inject
    DeadLetterResource(DeadLetters deadLetters) {
        this.deadLetters = deadLetters;
    }

    /** A dead letter, without its headers and body. */
    public record Summary(String key, @Nullable String orderId, String reason, int attempts, String error) {
        static Summary of(DeadLetter letter) {
            String orderId = letter.headers().header(OrderClient.ORDER_ID);
            return new Summary(letter.key(), orderId, letter.reason(), letter.attempts(), letter.error());
        }
    }

    /** The oldest, up to a page. Listing removes none. */
    @GET
    @Produces(MediaType.APPLICATION_JSON)
    public List<Summary> list() {
        return deadLetters.list(PATTERN, DeadLetters.MAX_PAGE_SIZE).letters().stream()
                .map(Summary::of)
                .toList();
    }

    /** Returns one to this service's queue. No other service sees the event a second time. */
    @POST
    @Path("/{key}/replay")
    public void replay(@PathParam("key") String key) {
        if (!deadLetters.replay(PATTERN, key)) {
            throw new NotFoundException();
        }
    }
}
