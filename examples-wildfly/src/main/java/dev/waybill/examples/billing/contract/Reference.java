package dev.waybill.examples.billing.contract;

import jakarta.validation.constraints.NotNull;
import java.util.UUID;

/** Names an order or its invoice, which share an id. */
public record Reference(@NotNull UUID id) {}
