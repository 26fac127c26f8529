package dev.waybill.examples.probe;

import com.fasterxml.jackson.annotation.JsonIgnore;
import jakarta.enterprise.context.RequestScoped;
import jakarta.json.bind.annotation.JsonbTransient;
import jakarta.ws.rs.Consumes;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;
import java.time.Instant;
import java.util.Date;

/** A REST endpoint that knows nothing of Waybill, and whose answers tell JSON-B from Jackson. */
@Path("/accounts")
@RequestScoped
public class Accounts {
    public static class Account {
        public String name;
        public Date since = Date.from(Instant.EPOCH);

        @JsonbTransient
        public String hiddenFromJsonb = "a";

        @JsonIgnore
        public String hiddenFromJackson = "b";
    }

    @POST
    @Consumes(MediaType.APPLICATION_JSON)
    @Produces(MediaType.APPLICATION_JSON)
    public Account echo(Account account) {
        return account;
    }
}
