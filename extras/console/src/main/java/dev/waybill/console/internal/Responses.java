package dev.waybill.console.internal;

import com.fasterxml.jackson.databind.JsonNode;
import jakarta.ws.rs.core.Response;
import java.util.function.Supplier;

/** Makes every response. Bodies are bytes, so that none depends on the JSON provider that the application has. */
final class Responses {
    private static final String POLICY = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self';"
            + " connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
            + " require-trusted-types-for 'script'; trusted-types lit-html";

    private Responses() {}

    static Response.ResponseBuilder of(int status, String type, Object body) {
        return Response.status(status)
                .type(type)
                .entity(body)
                .header("Content-Security-Policy", POLICY)
                .header("X-Content-Type-Options", "nosniff")
                .header("Referrer-Policy", "same-origin")
                .header("Cache-Control", "no-store");
    }

    static Response json(Supplier<JsonNode> call) {
        return guarded(() -> of(200, "application/json", Json.line(call.get())).build());
    }

    static Response guarded(Supplier<Response> call) {
        try {
            return call.get();
        } catch (RuntimeException e) {
            return failure(Problem.of(e));
        }
    }

    static Response failure(Problem problem) {
        return of(problem.status(), "application/json", Json.line(Json.error(problem)))
                .header("WWW-Authenticate", problem.status() == 401 ? "Bearer realm=\"waybill\"" : null)
                .build();
    }
}
