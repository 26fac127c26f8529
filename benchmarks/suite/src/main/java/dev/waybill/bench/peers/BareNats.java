package dev.waybill.bench.peers;

import dev.waybill.bench.measure.Backlog;
import dev.waybill.bench.measure.Callers;
import dev.waybill.bench.measure.Json;
import dev.waybill.bench.measure.Order;
import dev.waybill.bench.measure.Setup;
import dev.waybill.spi.Wire;
import io.nats.client.Connection;
import io.nats.client.ConsumeOptions;
import io.nats.client.JetStreamManagement;
import io.nats.client.Nats;
import io.nats.client.impl.Headers;
import java.util.UUID;

/** The NATS client alone. It decodes nothing, except in the variant {@code same-wire}. */
public final class BareNats {
    private BareNats() {}

    public static void main(String[] arguments) throws Exception {
        Connection connection = Nats.connect(Setup.url());
        if (arguments[0].equals("consume")) {
            Backlog backlog = new Backlog();
            JetStreamManagement management = connection.jetStreamManagement();
            String stream = management.getStreamNames(Setup.EVENT).get(0);
            connection
                    .getConsumerContext(stream, Setup.GROUP)
                    .consume(
                            ConsumeOptions.builder().batchSize(Setup.prefetch()).build(), message -> {
                                backlog.handled(Order.seqOf(message.getData()));
                                message.ack();
                            });
            return;
        }
        if (Setup.is("same-wire")) {
            requestAsWaybillDoes(connection);
            return;
        }
        connection
                .createDispatcher(request -> connection.publish(request.getReplyTo(), request.getData()))
                .subscribe(Setup.REQUEST, "waybill");
        Order sample = Order.sample();
        Callers.time(seq -> Callers.check(
                seq,
                Order.seqOf(connection
                        .request(Setup.REQUEST, Json.write(sample.numbered(seq)))
                        .get()
                        .getData())));
    }

    /** The least that speaks Waybill's wire format: its headers, and JSON read and written on both sides. */
    private static void requestAsWaybillDoes(Connection connection) throws Exception {
        connection
                .createDispatcher(request ->
                        connection.publish(request.getReplyTo(), headers(), Json.write(Json.read(request.getData()))))
                .subscribe(Setup.REQUEST, "waybill");
        Order sample = Order.sample();
        Callers.time(seq -> {
            Headers headers = headers()
                    .put(Wire.PATTERN, Setup.REQUEST)
                    .put(Wire.VERSION, "1")
                    .put(Wire.TIMEOUT, "30000");
            Callers.check(
                    seq,
                    Json.read(connection
                                    .request(Setup.REQUEST, headers, Json.write(sample.numbered(seq)))
                                    .get()
                                    .getData())
                            .seq());
        });
    }

    private static Headers headers() {
        return new Headers()
                .put(Wire.ID, new UUID(0, System.nanoTime()).toString())
                .put(Wire.CONTENT_TYPE, "application/json");
    }
}
