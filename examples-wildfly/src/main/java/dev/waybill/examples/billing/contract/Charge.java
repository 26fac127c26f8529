package dev.waybill.examples.billing.contract;

import jakarta.validation.constraints.NotBlank;
import jakarta.validation.constraints.NotNull;
import jakarta.validation.constraints.Positive;
import jakarta.validation.constraints.Size;
import java.util.UUID;

/** Something to bill: an order as {@code order.get} gives it, or a charge that an operator entered. */
public record Charge(
        @NotNull UUID id,
        @NotBlank @Size(max = 64) String sku,
        @Positive int quantity) {}
