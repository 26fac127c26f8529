package dev.waybill;

/**
 * The CDI event for a message whose pattern its queue does not handle. An application with a synchronous observer of
 * exactly this type takes such events over: they are acknowledged, and do not become dead letters.
 *
 * @param message the message
 */
public record Unhandled(RawMessage message) {}
