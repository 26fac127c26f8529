package dev.waybill.rabbitmq;

import java.util.Set;

/** The headers that the broker acts on or writes. They are never sent, copied or shown. */
final class ControlHeaders {
    private static final Set<String> NAMES = Set.of("CC", "BCC", "x-death", "x-delivery-count", "x-acquired-count");

    private ControlHeaders() {}

    static boolean includes(String name) {
        return NAMES.contains(name) || name.startsWith("x-first-death-") || name.startsWith("x-last-death-");
    }
}
