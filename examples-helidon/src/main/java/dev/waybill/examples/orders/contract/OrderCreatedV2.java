package dev.waybill.examples.orders.contract;

import jakarta.validation.constraints.NotBlank;
import jakarta.validation.constraints.NotNull;
import jakarta.validation.constraints.Positive;
import java.util.UUID;

/** Version 2 of {@code orders.created}. */
public record OrderCreatedV2(
        @NotNull UUID orderId,
        @NotBlank String sku,
        @Positive int quantity) {}
