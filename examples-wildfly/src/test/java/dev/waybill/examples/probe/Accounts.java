package dev.waybill.examples.probe;

import jakarta.enterprise.context.RequestScoped;
import jakarta.json.bind.annotation.JsonbTransient;
import jakarta.ws.rs.ApplicationPath;
import jakarta.ws.rs.Consumes;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.Application;
import jakarta.ws.rs.core.MediaType;
import java.time.LocalDate;

/** A REST endpoint that knows nothing of Waybill, and whose answers tell JSON-B from Jackson. */
@Path("/")
@RequestScoped
public class Accounts {
    @ApplicationPath("/accounts")
    public static class Root extends Application {}

    public static class Account {
        public String name;
        public LocalDate since = LocalDate.of(2026, 3, 1);

        @JsonbTransient
        public String passwordHash = "secret-hash";
    }

    @POST
    @Consumes(MediaType.APPLICATION_JSON)
    @Produces(MediaType.APPLICATION_JSON)
    public Account echo(Account account) {
        return account;
    }
}
