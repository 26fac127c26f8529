package dev.waybill.spi;

import dev.waybill.Settlement;

/**
 * A delivery with its outcome.
 *
 * @param delivery what the source gave
 * @param settlement what becomes of it
 */
public record Settled(Delivery delivery, Settlement settlement) {}
