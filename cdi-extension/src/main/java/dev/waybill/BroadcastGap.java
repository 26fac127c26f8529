package dev.waybill;

/**
 * The CDI event for a replica that may have missed events of its {@link Broadcast} handlers. It is fired once the replica
 * listens again, so whatever is loaded afterwards is kept current.
 *
 * @param pattern the pattern, or its topic
 */
public record BroadcastGap(String pattern) {}
