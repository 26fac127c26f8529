package dev.waybill;

/**
 * The CDI event for an event that its transport can neither retry nor keep. The observer holds the only copy.
 *
 * @param message the message
 * @param settlement what a durable transport would have done with it
 */
public record Undeliverable(RawMessage message, Settlement settlement) {}
