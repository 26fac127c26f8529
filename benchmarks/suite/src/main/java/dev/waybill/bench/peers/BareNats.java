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
import jakarta.validation.Validation;
import jakarta.validation.Validator;
import java.util.UUID;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;
import java.util.function.UnaryOperator;
import org.hibernate.validator.HibernateValidator;

/** The NATS client alone. It decodes nothing, except in two variants: {@code same-wire} has Waybill's headers and JSON, and
 * {@code same-work} also validates each payload and runs the handler on a pool, where it may block. */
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
            requestAsWaybillDoes(connection, order -> order, Runnable::run);
            return;
        }
        if (Setup.is("same-work")) {
            requestAsWaybillDoes(
                    connection, validation(), Executors.newFixedThreadPool(Setup.concurrency(), threads()));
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
    private static void requestAsWaybillDoes(Connection connection, UnaryOperator<Order> check, Executor handlers)
            throws Exception {
        connection
                .createDispatcher(request -> handlers.execute(() -> {
                    Order asked = check.apply(Json.read(request.getData()));
                    connection.publish(request.getReplyTo(), headers(), Json.write(check.apply(asked)));
                }))
                .subscribe(Setup.REQUEST, "waybill");
        Order sample = Order.sample();
        Callers.time(seq -> {
            Headers headers = headers()
                    .put(Wire.PATTERN, Setup.REQUEST)
                    .put(Wire.VERSION, "1")
                    .put(Wire.TIMEOUT, "30000");
            byte[] request = Json.write(check.apply(sample.numbered(seq)));
            byte[] reply =
                    connection.request(Setup.REQUEST, headers, request).get().getData();
            Callers.check(seq, check.apply(Json.read(reply)).seq());
        });
    }

    /** With the validator at its fastest. */
    private static UnaryOperator<Order> validation() {
        Validator validator = Validation.byProvider(HibernateValidator.class)
                .configure()
                .enableTraversableResolverResultCache(false)
                .buildValidatorFactory()
                .getValidator();
        return order -> {
            if (!validator.validate(order).isEmpty()) {
                throw new IllegalStateException("An order is invalid");
            }
            return order;
        };
    }

    private static ThreadFactory threads() {
        return Setup.virtualThreads() ? Thread.ofVirtual().factory() : Executors.defaultThreadFactory();
    }

    private static Headers headers() {
        return new Headers()
                .put(Wire.ID, new UUID(0, System.nanoTime()).toString())
                .put(Wire.CONTENT_TYPE, "application/json");
    }
}
