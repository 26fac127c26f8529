package dev.waybill.console.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.waybill.DeadLetter;
import dev.waybill.DeadLetters;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.core.Response;
import java.io.InputStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;

/** One queue's dead letters. */
public final class DeadLetterResource {
    private final Access access;
    private final String queue;
    private final DeadLetters deadLetters;
    private final PassLimiter passes;
    private final Overview overview;
    private final Map<String, List<String>> query;

    DeadLetterResource(
            Access access,
            String queue,
            DeadLetters deadLetters,
            PassLimiter passes,
            Overview overview,
            Map<String, List<String>> query) {
        this.access = access;
        this.queue = queue;
        this.deadLetters = deadLetters;
        this.passes = passes;
        this.overview = overview;
        this.query = query;
    }

    @GET
    public Response search() {
        return Responses.guarded(() -> {
            access.viewer();
            Map<String, List<String>> fields = new HashMap<>(query);
            Search search = new Search(
                    requireNonNullElse(fields.remove("page"), List.of("")).get(0));
            Criteria criteria = Criteria.ofQuery(fields);
            return LineStream.of(lines -> {
                        passes.read(() -> deadLetters.forEach(queue, criteria.filter(), search, lines));
                        lines.write(search.result());
                    })
                    .build();
        });
    }

    @GET
    @Path("download")
    public Response download() {
        return Responses.guarded(() -> {
            access.viewer();
            Criteria criteria = Criteria.ofQuery(query);
            return LineStream.of(lines -> passes.read(() -> deadLetters.forEach(
                            queue,
                            criteria.filter(),
                            letter -> lines.write(LetterJson.whole(letter)),
                            (seen, done) -> lines.isWanted() && done < criteria.most())))
                    .build();
        });
    }

    @POST
    @Path("replay")
    public Response replayAll(InputStream body) {
        return changeAll("replayed", body, deadLetters::replayAll);
    }

    @POST
    @Path("delete")
    public Response deleteAll(InputStream body) {
        return changeAll("deleted", body, deadLetters::deleteAll);
    }

    @GET
    @Path("{key}")
    public Response letter(@PathParam("key") String key) {
        return Responses.json(() -> {
            access.viewer();
            return LetterJson.detail(
                    passes.read(() -> deadLetters.find(queue, key)).orElseThrow(DeadLetterResource::gone));
        });
    }

    @POST
    @Path("{key}/replay")
    public Response replay(@PathParam("key") String key, InputStream body) {
        return Responses.json(() -> {
            User user = access.operator();
            ObjectNode edit = Json.read(body);
            if (edit.isEmpty()) {
                return changeOne(user, "replayed", key, () -> deadLetters.replay(queue, key));
            }
            if (edit.size() > 1 || !edit.path("text").isTextual()) {
                throw new Problem(400, "An edit is {\"text\": \"<the new payload, as a string>\"}.");
            }
            byte[] payload = edit.get("text").asText().getBytes(UTF_8);
            return changeOne(
                    user, "replayed", key + ", with an edited payload", () -> deadLetters.replay(queue, key, payload));
        });
    }

    @POST
    @Path("{key}/delete")
    public Response delete(@PathParam("key") String key) {
        return Responses.json(() -> changeOne(access.operator(), "deleted", key, () -> deadLetters.delete(queue, key)));
    }

    private JsonNode changeOne(User user, String verb, String which, BooleanSupplier change) {
        if (!passes.change(queue, user, change::getAsBoolean)) {
            throw gone();
        }
        overview.forget();
        AuditLog.write(user, verb + " the dead letter " + which, queue);
        return Json.object().put(verb, 1);
    }

    private Response changeAll(String verb, InputStream body, BulkChange change) {
        return Responses.guarded(() -> {
            User user = access.operator();
            ObjectNode fields = Json.read(body);
            if (!query.isEmpty()) {
                throw new Problem(400, "A change takes its filter as a JSON body, and not as a query.");
            }
            Criteria criteria = Criteria.of(fields);
            return LineStream.of(lines -> lines.write(passes.change(queue, user, () -> {
                        AtomicLong changed = new AtomicLong();
                        String ending = ", and then failed";
                        try {
                            change.apply(queue, criteria.filter(), (seen, done) -> {
                                changed.set(done);
                                return done < criteria.most() && lines.proceed(seen, done);
                            });
                            ending = lines.isWanted() ? "" : ", and then cancelled";
                            return Json.object().put(verb, changed.get());
                        } finally {
                            overview.forget();
                            AuditLog.write(
                                    user,
                                    verb + " " + changed + " dead letters" + ending + "; the filter was " + fields,
                                    queue);
                        }
                    })))
                    .build();
        });
    }

    private static Problem gone() {
        return new Problem(404, "That dead letter is gone. Someone has replayed or deleted it, or it has expired.");
    }

    private interface BulkChange {
        long apply(String queue, Predicate<DeadLetter> filter, DeadLetters.Progress progress);
    }
}
