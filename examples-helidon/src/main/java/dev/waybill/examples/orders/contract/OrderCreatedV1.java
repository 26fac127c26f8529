package dev.waybill.examples.orders.contract;

import jakarta.validation.constraints.NotBlank;
import jakarta.validation.constraints.NotNull;
import java.util.UUID;

/** Version 1 of {@code orders.created}, from when an order was always for one item. */
public record OrderCreatedV1(
        @NotNull UUID orderId, @NotBlank String sku) {}
