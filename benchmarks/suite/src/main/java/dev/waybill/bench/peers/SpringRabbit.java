package dev.waybill.bench.peers;

import static java.util.Objects.requireNonNull;

import dev.waybill.bench.measure.Backlog;
import dev.waybill.bench.measure.Callers;
import dev.waybill.bench.measure.Json;
import dev.waybill.bench.measure.Order;
import dev.waybill.bench.measure.Pipeline;
import dev.waybill.bench.measure.Rehearsal;
import dev.waybill.bench.measure.Setup;
import java.util.UUID;
import org.springframework.amqp.core.AcknowledgeMode;
import org.springframework.amqp.core.Message;
import org.springframework.amqp.core.MessageListener;
import org.springframework.amqp.core.MessageProperties;
import org.springframework.amqp.core.Queue;
import org.springframework.amqp.rabbit.connection.CachingConnectionFactory;
import org.springframework.amqp.rabbit.connection.CorrelationData;
import org.springframework.amqp.rabbit.core.RabbitAdmin;
import org.springframework.amqp.rabbit.core.RabbitTemplate;
import org.springframework.amqp.rabbit.listener.AbstractMessageListenerContainer;
import org.springframework.amqp.rabbit.listener.DirectMessageListenerContainer;
import org.springframework.amqp.rabbit.listener.SimpleMessageListenerContainer;
import org.springframework.amqp.rabbit.listener.api.ChannelAwareMessageListener;
import org.springframework.core.task.VirtualThreadTaskExecutor;

/** Spring AMQP, as it comes or in the variant {@code tuned}. Its listeners are bare lambdas, its quickest kind. */
public final class SpringRabbit {
    private static final int ACK_EVERY = 500;
    private static final int SLOW_BATCH = 10;

    private final boolean tuned = Setup.is("tuned");
    private final CachingConnectionFactory connections = new CachingConnectionFactory(BareRabbit.factory());
    private final Order sample = Order.sample();

    private SpringRabbit() {
        if (tuned) {
            connections.setChannelCacheSize(256);
        }
    }

    public static void main(String[] arguments) throws Exception {
        SpringRabbit spring = new SpringRabbit();
        switch (arguments[0]) {
            case "consume" -> spring.consume();
            case "publish" -> spring.publish();
            default -> spring.request();
        }
    }

    private void consume() throws InterruptedException {
        Rehearsal.decoding();
        Backlog backlog = new Backlog();
        MessageListener listener =
                message -> backlog.handled(Json.read(message.getBody()).seq());
        if (tuned && Setup.concurrency() == 1) {
            DirectMessageListenerContainer container = new DirectMessageListenerContainer(connections);
            container.setMessagesPerAck(ACK_EVERY);
            start(container, BareRabbit.EVENTS, Setup.prefetch(), listener);
            return;
        }
        SimpleMessageListenerContainer container = simple(Setup.concurrency());
        int prefetch = Math.max(1, Setup.prefetch() / Setup.concurrency());
        if (tuned) {
            // One ack for ten messages.
            container.setBatchSize(SLOW_BATCH);
            container.setReceiveTimeout(50);
        }
        start(container, BareRabbit.EVENTS, prefetch, listener);
    }

    private void publish() throws Exception {
        connections.setPublisherConfirmType(CachingConnectionFactory.ConfirmType.CORRELATED);
        connections.setPublisherReturns(true);
        RabbitTemplate template = new RabbitTemplate(connections);
        template.setMandatory(true);
        Publishing.Publish publish = seq -> {
            CorrelationData confirm = new CorrelationData(Integer.toString(seq));
            template.send(BareRabbit.EXCHANGE, Setup.EVENT, message(seq), confirm);
            return confirm.getFuture().thenAccept(outcome -> Callers.check(1, outcome.ack() ? 1 : 0));
        };
        if (Setup.number("pipelined", 0) == 0) {
            Publishing.time(publish);
            return;
        }
        // Outside invoke(), each unconfirmed publish would take a channel of its own.
        Pipeline pipeline = new Pipeline();
        Callers.time(
                seq -> pipeline.send(() -> publish.send(seq)),
                pipeline,
                loop -> template.invoke(scoped -> {
                    loop.run();
                    return scoped;
                }));
    }

    private void request() throws Exception {
        ChannelAwareMessageListener server = (request, channel) -> {
            MessageProperties asked = request.getMessageProperties();
            var answer = new com.rabbitmq.client.AMQP.BasicProperties.Builder()
                    .correlationId(asked.getCorrelationId())
                    .build();
            requireNonNull(channel)
                    .basicPublish("", asked.getReplyTo(), answer, Json.write(Json.read(request.getBody())));
        };
        RabbitTemplate template = new RabbitTemplate(connections);
        template.setReplyTimeout(30_000);
        if (tuned) {
            DirectMessageListenerContainer container = new DirectMessageListenerContainer(connections);
            container.setMessagesPerAck(Math.min(Setup.number("callers", 1), 64));
            start(container, BareRabbit.REQUESTS, Setup.prefetch(), server);
        } else {
            start(simple(Setup.concurrency()), BareRabbit.REQUESTS, Setup.prefetch() / Setup.concurrency(), server);
        }
        if (tuned && Setup.number("callers", 1) > 1) {
            String replies = "replies-" + UUID.randomUUID();
            new RabbitAdmin(connections).declareQueue(new Queue(replies, false, true, true));
            template.setReplyAddress(replies);
            DirectMessageListenerContainer container = new DirectMessageListenerContainer(connections);
            container.setAcknowledgeMode(AcknowledgeMode.NONE);
            template.expectedQueueNames();
            start(container, replies, Setup.prefetch(), template);
        }
        Callers.time(seq -> {
            Message reply = requireNonNull(
                    template.sendAndReceive(BareRabbit.EXCHANGE, Setup.REQUEST, message(seq)), "No reply came");
            Callers.check(seq, Json.read(reply.getBody()).seq());
        });
    }

    private Message message(int seq) {
        MessageProperties properties = new MessageProperties();
        properties.setContentType("application/json");
        return new Message(Json.write(sample.numbered(seq)), properties);
    }

    private SimpleMessageListenerContainer simple(int consumers) {
        SimpleMessageListenerContainer container = new SimpleMessageListenerContainer(connections);
        container.setConcurrentConsumers(consumers);
        if (Setup.virtualThreads()) {
            container.setTaskExecutor(new VirtualThreadTaskExecutor());
        }
        return container;
    }

    private static void start(
            AbstractMessageListenerContainer container, String queue, int prefetch, MessageListener listener) {
        container.setQueueNames(queue);
        container.setPrefetchCount(prefetch);
        container.setMessageListener(listener);
        container.afterPropertiesSet();
        container.start();
    }
}
