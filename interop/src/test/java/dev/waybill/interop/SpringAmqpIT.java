package dev.waybill.interop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.DeadLetters;
import dev.waybill.EventPattern;
import dev.waybill.MessageClient;
import dev.waybill.MessagePattern;
import dev.waybill.MessageRemoteException;
import dev.waybill.ReplyException;
import dev.waybill.interop.SpringShop.Order;
import dev.waybill.interop.SpringShop.Sku;
import dev.waybill.interop.SpringShop.Stock;
import dev.waybill.tck.app.Application;
import dev.waybill.tck.broker.Loopback;
import dev.waybill.tck.broker.PostgresServer;
import dev.waybill.tck.broker.RabbitServer;
import jakarta.enterprise.context.ApplicationScoped;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Date;
import java.util.List;
import java.util.UUID;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.amqp.rabbit.connection.CachingConnectionFactory;
import org.springframework.amqp.rabbit.core.RabbitTemplate;
import org.springframework.amqp.support.converter.JacksonJsonMessageConverter;
import org.springframework.amqp.support.converter.MessageConverter;
import org.springframework.amqp.support.postprocessor.GZipPostProcessor;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.core.ParameterizedTypeReference;

/** The recipe of the manual, beside Spring's default JSON converter for Jackson 2, and that for Jackson 3. */
@ParameterizedClass
@ValueSource(ints = {2, 3})
class SpringAmqpIT {
    @AutoClose
    static final RabbitServer RABBIT = RabbitServer.started();

    @AutoClose
    static final PostgresServer POSTGRES = PostgresServer.started();

    @AutoClose
    final AnnotationConfigApplicationContext spring = new AnnotationConfigApplicationContext();

    @AutoClose
    final Application billing;

    private final RabbitTemplate template;

    @MessageClient
    interface Shop {
        @EventPattern("invoices.issued")
        void issued(Order order);

        @MessagePattern("stock.get")
        Stock stock(Sku sku);
    }

    @ApplicationScoped
    static class Billing {
        @EventPattern("orders.created")
        void created(Order order, Shop shop) {
            shop.issued(order);
        }

        @MessagePattern("reserved.get")
        Stock reserved(Sku request) {
            if (!request.sku().equals("tea")) {
                throw new ReplyException("unknown-sku", "never billed");
            }
            return new Stock(request.sku(), 1);
        }
    }

    @SuppressWarnings("removal") // Most applications still have it.
    SpringAmqpIT(int jackson) {
        spring.registerBean(
                MessageConverter.class,
                () -> jackson == 2
                        ? new org.springframework.amqp.support.converter.Jackson2JsonMessageConverter()
                        : new JacksonJsonMessageConverter());
        spring.registerBean(
                CachingConnectionFactory.class, () -> new CachingConnectionFactory(Loopback.HOST, RABBIT.port()));
        spring.register(SpringShop.class);
        spring.refresh();
        template = spring.getBean(RabbitTemplate.class);
        billing = Application.of(Billing.class, Shop.class)
                .config("waybill.group", "billing")
                .config("waybill.consume", "*")
                .config("waybill.transport.url", RABBIT.url())
                .config("waybill.transports", "db")
                .config("waybill.transport.db.url", POSTGRES.url())
                .config("waybill.queue.prefetch", 256)
                .config("waybill.client.timeout", "60s")
                .config("waybill.queue.orders.created.address", "billing-orders")
                .config("waybill.queue.orders.created.declare", false)
                .config("waybill.queue.orders.created.routing-keys", "order-placed")
                .config("waybill.queue.orders.created.inbox", "db")
                .config("waybill.client.invoices.issued.outbox", "db")
                .config("waybill.client.invoices.issued.exchange", "shop")
                .config("waybill.client.invoices.issued.routing-key", "invoice-issued")
                .config("waybill.client.stock.get.exchange", "amq.default")
                .config("waybill.client.stock.get.routing-key", "stock")
                .start();
    }

    @Test
    void springsEventsRunOnceAndComeBackToItsListenerUnchanged() {
        Order first = order(1);
        Order compressed = order(2);
        List<Order> invoiced = spring.getBean(SpringShop.class).invoiced;

        template.invoke(sameChannel -> {
            sameChannel.convertAndSend("shop", "order-placed", first);
            sameChannel.convertAndSend("shop", "order-placed", first);
            sameChannel.convertAndSend("shop", "order-placed", compressed, new GZipPostProcessor());
            return null;
        });

        eventually().untilAsserted(() -> assertThat(invoiced).contains(compressed));
        assertThat(invoiced).containsExactly(first, compressed);
        assertThat(billing.get(DeadLetters.class).count("orders.created")).isZero();
    }

    @Test
    void springCallsAHandlerAndSeesItsErrors() {
        assertThat(reserved("tea")).isEqualTo(new Stock("tea", 1));
        assertThatThrownBy(() -> reserved("samovar")).hasStackTraceContaining("unknown-sku: never billed");
    }

    @Test
    void aClientCallsAListenerAndSeesItsErrors() {
        Shop shop = billing.get(Shop.class);

        assertThat(shop.stock(new Sku("tea"))).isEqualTo(new Stock("tea", 3));
        assertThatThrownBy(() -> shop.stock(new Sku("samovar")))
                .isInstanceOfSatisfying(
                        MessageRemoteException.class, e -> assertThat(e.code()).isEqualTo("handler-failed"))
                .hasMessageContaining("not sold here");
    }

    private Stock reserved(String sku) {
        return template.convertSendAndReceiveAsType(
                "waybill", "reserved.get", new Sku(sku), new ParameterizedTypeReference<Stock>() {});
    }

    private static ConditionFactory eventually() {
        return Awaitility.await().atMost(Duration.ofMinutes(1));
    }

    private static Order order(long id) {
        Instant at = Instant.parse("2026-03-01T12:00:00.493941073Z");
        return new Order(
                UUID.randomUUID(),
                id,
                new BigDecimal("19.90"),
                SpringShop.Status.PAID,
                at,
                at.atOffset(ZoneOffset.UTC),
                LocalDate.of(2026, 3, 1),
                LocalDateTime.ofInstant(at, ZoneOffset.UTC),
                Date.from(at),
                Duration.ofMillis(1500));
    }
}
