package dev.waybill.rabbitmq;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * What a transport has declared. Its successive connections share it.
 *
 * @param bindings each bound queue's patterns
 * @param onDisk the queues that the broker is known to have written to disk
 * @param withoutTimeout the event queues that were found to lack {@code x-consumer-disconnected-timeout}
 */
record Declarations(Map<String, List<String>> bindings, Set<String> onDisk, Set<String> withoutTimeout) {
    Declarations() {
        this(new ConcurrentHashMap<>(), ConcurrentHashMap.newKeySet(), ConcurrentHashMap.newKeySet());
    }
}
