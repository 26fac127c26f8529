package dev.waybill.examples.billing.contract;

import dev.waybill.Header;
import dev.waybill.MessageClient;
import dev.waybill.MessagePattern;
import java.util.Optional;
import java.util.UUID;

/** The orders service, which runs in another process. */
@MessageClient
public interface Orders {
    /** The order, if there is one. */
    @MessagePattern("order.get")
    Optional<Charge> get(Reference order, @Header("order-id") UUID orderId, @Header("X-Api-Key") String apiKey);
}
