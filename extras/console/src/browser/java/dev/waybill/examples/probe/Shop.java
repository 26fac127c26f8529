package dev.waybill.examples.probe;

import dev.waybill.EventPattern;
import dev.waybill.Headers;
import dev.waybill.MessageClient;
import dev.waybill.PermanentFailure;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.validation.constraints.Positive;
import jakarta.ws.rs.ApplicationPath;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.core.Application;
import java.io.IOException;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.IntStream;

/** An application whose orders die if their note begins with "fail", until they are replayed. */
@Path("/shop")
@ApplicationScoped
public class Shop {
    private final Queue<String> handled = new ConcurrentLinkedQueue<>();
    private volatile boolean healed;

    @Inject
    Orders orders;

    public record Order(long id, @Positive int quantity, String note) {}

    @MessageClient
    public interface Orders {
        @EventPattern("shop.orders")
        CompletionStage<Void> place(Order order, Headers headers);
    }

    @ApplicationScoped
    @ApplicationPath("/")
    public static class Rest extends Application {}

    @EventPattern("shop.orders")
    void on(Order order) {
        if (!healed && order.note().startsWith("fail")) {
            throw new PermanentFailure(
                    order.note(), order.note().contains("disk") ? new IOException(order.note()) : null);
        }
        handled.add(order.id() + " " + order.quantity() + " " + order.note());
    }

    @EventPattern("shop.audit")
    void audit(String line) {}

    @POST
    @Path("orders/{count}")
    public void place(@PathParam("count") int count, String note) {
        healed = false;
        Headers headers = Headers.of("note", note).with("X-Api-Key", "hunter2");
        // Beyond what JavaScript's numbers hold exactly.
        IntStream.range(0, count)
                .mapToObj(i -> orders.place(new Order(9_007_199_254_740_993L + i, 1, note), headers)
                        .toCompletableFuture())
                .toList()
                .forEach(CompletableFuture::join);
    }

    @POST
    @Path("heal")
    public void heal() {
        handled.clear();
        healed = true;
    }

    @GET
    @Path("handled")
    public String handled() {
        return String.join("\n", handled);
    }
}
