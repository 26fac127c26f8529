package dev.waybill.bench.peers;

import static java.util.Objects.requireNonNull;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import dev.waybill.bench.measure.Backlog;
import dev.waybill.bench.measure.Callers;
import dev.waybill.bench.measure.Json;
import dev.waybill.bench.measure.Order;
import dev.waybill.bench.measure.Setup;
import dev.waybill.tck.broker.Loopback;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import org.springframework.core.task.VirtualThreadTaskExecutor;

/** The RabbitMQ client alone. It decodes nothing. */
public final class BareRabbit {
    static final String EVENTS = Setup.GROUP + "." + Setup.EVENT;
    static final String REQUESTS = "waybill." + Setup.REQUEST;
    static final String EXCHANGE = "waybill";

    private static final String REPLY_TO = "amq.rabbitmq.reply-to";
    private static final int ACK_EVERY = 500;

    private BareRabbit() {}

    public static void main(String[] arguments) throws Exception {
        switch (arguments[0]) {
            case "consume" -> consume(connect().createChannel());
            case "publish" -> publish(connect().createChannel());
            default -> request(connect().createChannel(), connect().createChannel());
        }
    }

    static ConnectionFactory factory() {
        ConnectionFactory factory = new ConnectionFactory();
        factory.setHost(Loopback.HOST);
        factory.setPort(Setup.port());
        factory.setAutomaticRecoveryEnabled(false);
        return factory;
    }

    private static Connection connect() throws Exception {
        return factory().newConnection();
    }

    private static void consume(Channel channel) throws IOException {
        Backlog backlog = new Backlog();
        Executor workers = Setup.virtualThreads() ? new VirtualThreadTaskExecutor() : Executors.newCachedThreadPool();
        Semaphore slots = new Semaphore(Setup.concurrency());
        channel.basicQos(Setup.prefetch());
        channel.basicConsume(
                EVENTS,
                false,
                (consumer, delivery) -> {
                    long tag = delivery.getEnvelope().getDeliveryTag();
                    if (Setup.concurrency() == 1) {
                        backlog.handled(Order.seqOf(delivery.getBody()));
                        if (tag % ACK_EVERY == 0) {
                            channel.basicAck(tag, true);
                        }
                        return;
                    }
                    slots.acquireUninterruptibly();
                    workers.execute(() -> {
                        backlog.handled(Order.seqOf(delivery.getBody()));
                        slots.release();
                        ack(channel, tag);
                    });
                },
                consumer -> {});
    }

    private static void ack(Channel channel, long tag) {
        try {
            channel.basicAck(tag, false);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void publish(Channel channel) throws Exception {
        ConcurrentSkipListMap<Long, CompletableFuture<Boolean>> unconfirmed = new ConcurrentSkipListMap<>();
        channel.confirmSelect();
        channel.addConfirmListener(
                (tag, multiple) -> {
                    Map<Long, CompletableFuture<Boolean>> done =
                            unconfirmed.subMap(multiple ? 0 : tag, true, tag, true);
                    done.values().forEach(confirm -> confirm.complete(true));
                    done.clear();
                },
                (tag, multiple) -> Runtime.getRuntime().halt(1));
        BasicProperties persistent = new BasicProperties.Builder()
                .deliveryMode(2)
                .contentType("application/json")
                .build();
        byte[] body = Json.write(Order.sample());
        Object order = new Object();
        Publishing.time(seq -> {
            CompletableFuture<Boolean> confirm = new CompletableFuture<>();
            synchronized (order) {
                unconfirmed.put(channel.getNextPublishSeqNo(), confirm);
                channel.basicPublish(EXCHANGE, Setup.EVENT, true, persistent, body);
            }
            return confirm;
        });
    }

    private static void request(Channel caller, Channel server) throws Exception {
        server.basicQos(Setup.prefetch());
        server.basicConsume(
                REQUESTS,
                false,
                (consumer, request) -> {
                    BasicProperties asked = request.getProperties();
                    BasicProperties answer = new BasicProperties.Builder()
                            .correlationId(asked.getCorrelationId())
                            .build();
                    server.basicPublish("", asked.getReplyTo(), answer, request.getBody());
                    server.basicAck(request.getEnvelope().getDeliveryTag(), false);
                },
                consumer -> {});
        Map<String, CompletableFuture<byte[]>> pending = new ConcurrentHashMap<>();
        caller.basicConsume(
                REPLY_TO,
                true,
                (consumer, reply) -> requireNonNull(
                                pending.remove(reply.getProperties().getCorrelationId()))
                        .complete(reply.getBody()),
                consumer -> {});
        Order sample = Order.sample();
        Callers.time(seq -> {
            String id = Integer.toString(seq);
            CompletableFuture<byte[]> reply = new CompletableFuture<>();
            pending.put(id, reply);
            BasicProperties properties = new BasicProperties.Builder()
                    .correlationId(id)
                    .replyTo(REPLY_TO)
                    .build();
            caller.basicPublish(EXCHANGE, Setup.REQUEST, properties, Json.write(sample.numbered(seq)));
            Callers.check(seq, Order.seqOf(reply.get()));
        });
    }
}
