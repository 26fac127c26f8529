package dev.waybill;

import org.jspecify.annotations.Nullable;

/**
 * One transport at one moment, as this replica sees it.
 *
 * @param name as in {@code waybill.transports}, or {@code default}
 * @param type such as {@code rabbitmq}
 * @param trouble why it is not connected, or null
 */
public record TransportInfo(
        String name, String type, @Nullable String trouble) {}
