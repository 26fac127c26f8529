package dev.waybill.examples.orders.contract;

import jakarta.validation.constraints.NotNull;
import java.util.UUID;

/** The question in {@code order.get}. */
public record OrderId(@NotNull UUID id) {}
