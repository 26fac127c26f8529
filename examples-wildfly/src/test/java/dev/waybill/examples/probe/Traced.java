package dev.waybill.examples.probe;

import dev.waybill.EventPattern;
import dev.waybill.MessageClient;
import dev.waybill.MessageContext;
import dev.waybill.MessagePattern;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.ws.rs.ApplicationPath;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Application;

/** An HTTP request whose event passes an outbox, fails once, and leads to a request. */
@Path("/order")
@ApplicationScoped
public class Traced {
    @ApplicationPath("/")
    public static class Root extends Application {}

    @MessageClient
    public interface Calls {
        @EventPattern("traced.placed")
        void placed(String item);

        @MessagePattern("traced.price")
        int price();
    }

    @Inject
    Calls calls;

    @GET
    public String order() {
        calls.placed("tea");
        return "placed";
    }

    @EventPattern("traced.placed")
    void placed(MessageContext<String> message) {
        if (message.attempt() == 1) {
            throw new IllegalStateException("failing on purpose");
        }
        Notes.note("priced " + calls.price());
    }

    @MessagePattern("traced.price")
    int price() {
        return 42;
    }
}
