package dev.waybill.bench.quarkus;

import dev.waybill.bench.measure.Backlog;
import dev.waybill.bench.measure.Order;
import io.smallrye.common.annotation.NonBlocking;
import io.vertx.core.json.JsonObject;
import jakarta.enterprise.context.ApplicationScoped;
import org.eclipse.microprofile.reactive.messaging.Incoming;

/** An empty handler on the event loop, which is quicker than the blocking default. */
@ApplicationScoped
public class QuarkusConsumer {
    private final Backlog backlog = new Backlog();

    @Incoming("events")
    @NonBlocking
    void handle(JsonObject json) {
        backlog.handled(json.mapTo(Order.class).seq());
    }
}
