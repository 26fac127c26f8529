package dev.waybill.interop;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waybill.MessageId;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.util.Date;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import org.springframework.amqp.core.BindingBuilder;
import org.springframework.amqp.core.Declarables;
import org.springframework.amqp.core.DirectExchange;
import org.springframework.amqp.core.MessageBuilder;
import org.springframework.amqp.core.Queue;
import org.springframework.amqp.rabbit.annotation.EnableRabbit;
import org.springframework.amqp.rabbit.annotation.RabbitListener;
import org.springframework.amqp.rabbit.config.SimpleRabbitListenerContainerFactory;
import org.springframework.amqp.rabbit.connection.ConnectionFactory;
import org.springframework.amqp.rabbit.core.RabbitAdmin;
import org.springframework.amqp.rabbit.core.RabbitTemplate;
import org.springframework.amqp.rabbit.listener.api.RabbitListenerErrorHandler;
import org.springframework.amqp.support.converter.MessageConverter;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** A Spring application that was there first. Only its two beans for errors are there for Waybill's sake. */
@Configuration(proxyBeanMethods = false)
@EnableRabbit
class SpringShop {
    enum Status {
        PAID
    }

    record Order(
            @MessageId UUID eventId,
            long orderId,
            BigDecimal total,
            Status status,
            Instant at,
            OffsetDateTime promised,
            LocalDate day,
            LocalDateTime local,
            Date legacy,
            Duration took) {}

    record Sku(String sku) {}

    record Stock(String sku, int count) {}

    final List<Order> invoiced = new CopyOnWriteArrayList<>();

    @Bean
    Declarables topology() {
        DirectExchange shop = new DirectExchange("shop");
        Queue billing = new Queue("billing-orders");
        Queue invoices = new Queue("invoices");
        return new Declarables(
                shop,
                billing,
                invoices,
                new Queue("stock"),
                BindingBuilder.bind(billing).to(shop).with("order-placed"),
                BindingBuilder.bind(invoices).to(shop).with("invoice-issued"));
    }

    @Bean
    RabbitAdmin admin(ConnectionFactory connections) {
        return new RabbitAdmin(connections);
    }

    @Bean
    SimpleRabbitListenerContainerFactory rabbitListenerContainerFactory(
            ConnectionFactory connections, MessageConverter json) {
        SimpleRabbitListenerContainerFactory factory = new SimpleRabbitListenerContainerFactory();
        factory.setConnectionFactory(connections);
        factory.setMessageConverter(json);
        return factory;
    }

    @Bean
    RabbitTemplate template(ConnectionFactory connections, MessageConverter json) {
        RabbitTemplate template = new RabbitTemplate(connections);
        template.setMessageConverter(json);
        template.setReplyTimeout(60_000);
        template.addAfterReceivePostProcessors(reply -> {
            Object code = reply.getMessageProperties().getHeader("waybill-error-code");
            if (code != null) {
                throw new IllegalStateException(code + ": " + new String(reply.getBody(), UTF_8));
            }
            return reply;
        });
        return template;
    }

    @Bean
    RabbitListenerErrorHandler errorReply() {
        return (request, channel, converted, failure) -> MessageBuilder.withBody(
                        String.valueOf(failure.getCause().getMessage()).getBytes(UTF_8))
                .setHeader("waybill-error-code", "handler-failed")
                .build();
    }

    @RabbitListener(queues = "invoices")
    void invoiced(Order order) {
        invoiced.add(order);
    }

    @RabbitListener(queues = "stock", errorHandler = "errorReply")
    Stock stock(Sku request) {
        if (!request.sku().equals("tea")) {
            throw new IllegalArgumentException("not sold here");
        }
        return new Stock(request.sku(), 3);
    }
}
