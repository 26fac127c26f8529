package dev.waybill;

/**
 * The CDI event for a message that is malformed, invalid, too large, or of an unknown version or content.
 *
 * @param message the message
 * @param reason one of {@link Reasons}
 * @param cause what is wrong with it
 */
public record InvalidPayload(RawMessage message, String reason, InvalidMessageException cause) {}
