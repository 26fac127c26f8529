package dev.waybill;

/**
 * The CDI event for a handler, guard or middleware that threw or timed out. Fired before the message settles.
 *
 * @param message the message
 * @param cause what was thrown
 * @param settlement what becomes of the message
 */
public record HandlerFailed(RawMessage message, Throwable cause, Settlement settlement) {}
