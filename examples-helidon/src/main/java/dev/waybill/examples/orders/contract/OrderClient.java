package dev.waybill.examples.orders.contract;

import dev.waybill.EventPattern;
import dev.waybill.Header;
import dev.waybill.MessageClient;
import dev.waybill.MessagePattern;
import java.util.Optional;
import java.util.UUID;

/** Sends this service's messages. Waybill implements the interface; inject it anywhere. */
@MessageClient
public interface OrderClient {
    /** The header that ties a message to its order without anyone decoding the body. */
    String ORDER_ID = "order-id";

    /** The header that holds the API key, on a message as on an HTTP request. */
    String API_KEY = "X-Api-Key";

    /** Returns once the broker has confirmed the event. */
    @EventPattern(value = "orders.created", version = 2)
    void created(OrderCreatedV2 event, @Header(ORDER_ID) UUID orderId);

    /** Publishes as a producer that has not been upgraded does. An order gets one version, never both. */
    @EventPattern("orders.created")
    void createdV1(OrderCreatedV1 event, @Header(ORDER_ID) UUID orderId);

    /** Says that an order can be shipped. */
    @EventPattern("orders.reserved")
    void reserved(OrderId order, @Header(ORDER_ID) UUID orderId);

    /** Waits for the answer, up to {@code waybill.client.timeout}. */
    @MessagePattern("order.get")
    Optional<Order> get(OrderId request, @Header(ORDER_ID) UUID orderId, @Header(API_KEY) Optional<String> apiKey);
}
