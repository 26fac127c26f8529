package dev.waybill.console.internal;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.waybill.ContractInfo;
import dev.waybill.Queues;
import dev.waybill.TransportUnavailableException;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.core.Response;
import java.util.function.Consumer;
import java.util.function.Function;

/** The API's root: queues, their pauses, and contracts. */
public final class ApiResource {
    private final Access access;
    private final Queues queues;
    private final Overview overview;
    private final Function<String, DeadLetterResource> deadLetters;

    ApiResource(Access access, Queues queues, Overview overview, Function<String, DeadLetterResource> deadLetters) {
        this.access = access;
        this.queues = queues;
        this.overview = overview;
        this.deadLetters = deadLetters;
    }

    @GET
    @Path("queues")
    public Response queues() {
        return Responses.json(() -> {
            User user = access.viewer();
            ObjectNode answer = Json.object().setAll(overview.of(queues));
            answer.putObject("user").put("name", user.name()).put("operator", user.operator());
            return answer;
        });
    }

    @POST
    @Path("queues/{queue}/pause")
    public Response pause(@PathParam("queue") String queue) {
        return change(queue, "paused", queues::pauseGroup);
    }

    @POST
    @Path("queues/{queue}/resume")
    public Response resume(@PathParam("queue") String queue) {
        return change(queue, "resumed", queues::resumeGroup);
    }

    @Path("queues/{queue}/dead-letters")
    public DeadLetterResource deadLetters(@PathParam("queue") String queue) {
        return deadLetters.apply(queue);
    }

    @GET
    @Path("contracts")
    public Response contracts() {
        return Responses.json(() -> {
            access.viewer();
            ObjectNode answer = Json.object();
            ArrayNode contracts = answer.putArray("contracts");
            for (ContractInfo contract : queues.contracts()) {
                contracts
                        .addObject()
                        .put("pattern", contract.pattern())
                        .put("version", contract.version())
                        .put("content", contract.content())
                        .put("destination", contract.destination())
                        .put("request", contract.request())
                        .put("role", Json.word(contract.role()))
                        .put("method", contract.method());
            }
            return answer;
        });
    }

    private Response change(String queue, String verb, Consumer<String> action) {
        return Responses.json(() -> {
            User user = access.operator();
            try {
                action.accept(queue);
            } catch (TransportUnavailableException e) {
                AuditLog.write(user, verb + " this replica", queue);
                throw e;
            } finally {
                overview.forget();
            }
            AuditLog.write(user, verb + " every live replica", queue);
            return Json.object().put(verb, queue);
        });
    }
}
