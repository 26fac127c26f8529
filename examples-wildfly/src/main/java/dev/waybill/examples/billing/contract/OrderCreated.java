package dev.waybill.examples.billing.contract;

import jakarta.validation.constraints.NotNull;
import java.util.UUID;

/** Either version of {@code orders.created}: billing needs only the id, which both have. */
public record OrderCreated(@NotNull UUID orderId) {}
