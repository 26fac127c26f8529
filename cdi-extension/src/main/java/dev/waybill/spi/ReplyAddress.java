package dev.waybill.spi;

import org.jspecify.annotations.Nullable;

/**
 * Where a reply goes.
 *
 * @param address the transport's own name for the caller
 * @param correlationId what the caller matches the reply by, if it gave one
 */
public record ReplyAddress(String address, @Nullable String correlationId) {}
