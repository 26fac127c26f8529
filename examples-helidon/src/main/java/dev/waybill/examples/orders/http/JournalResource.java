package dev.waybill.examples.orders.http;

import dev.waybill.examples.orders.journal.Journal;
import dev.waybill.examples.orders.security.RequiresApiKey;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;
import java.util.Objects;
import java.util.stream.Collectors;

/** Shows what happened to each message. */
@Path("/messages")
@RequiresApiKey
@ApplicationScoped
public class JournalResource {
    private final Journal journal;

    @Inject
    JournalResource(Journal journal) {
        this.journal = journal;
    }

    /** One line for each step of every order's messages, oldest first. */
    @GET
    @Produces(MediaType.TEXT_PLAIN)
    public String all() {
        return journal.entries().stream()
                .map(entry -> "%-36s  %s".formatted(Objects.toString(entry.orderId(), "-"), line(entry)))
                .collect(Collectors.joining());
    }

    /** The lines of one order. */
    @GET
    @Path("/{orderId}")
    @Produces(MediaType.TEXT_PLAIN)
    public String of(@PathParam("orderId") String orderId) {
        return journal.entries().stream()
                .filter(entry -> orderId.equals(entry.orderId()))
                .map(JournalResource::line)
                .collect(Collectors.joining());
    }

    private static String line(Journal.Entry entry) {
        return "%-17s  attempt %d  %s\n".formatted(entry.pattern(), entry.attempt(), entry.what());
    }
}
