package dev.waybill.bench.peers;

import dev.waybill.bench.measure.Backlog;
import dev.waybill.bench.measure.Callers;
import dev.waybill.bench.measure.Json;
import dev.waybill.bench.measure.Order;
import dev.waybill.bench.measure.Setup;
import io.nats.client.Connection;
import io.nats.client.ConsumeOptions;
import io.nats.client.JetStreamManagement;
import io.nats.client.Nats;

/** The NATS client alone. It decodes nothing. */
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
}
