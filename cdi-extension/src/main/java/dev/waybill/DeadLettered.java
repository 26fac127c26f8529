package dev.waybill;

/**
 * The CDI event for a dead letter that the broker has stored.
 *
 * @param message the message
 * @param reason one of {@link Reasons}
 * @param error what went wrong, in one line
 */
public record DeadLettered(RawMessage message, String reason, String error) {}
