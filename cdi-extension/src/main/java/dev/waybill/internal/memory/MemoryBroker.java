package dev.waybill.internal.memory;

import dev.waybill.TransportUnavailableException;
import dev.waybill.internal.time.Timekeeper;
import dev.waybill.spi.PartlyStoredException;
import dev.waybill.spi.QueueSpec;
import dev.waybill.spi.ReplyAddress;
import dev.waybill.spi.Transport;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** The queues and their bindings. The public methods let a test play the operator and a foreign client. */
public final class MemoryBroker {
    private static final Map<String, MemoryBroker> NAMED = new ConcurrentHashMap<>();

    private final Map<String, MemoryQueue> queues = new HashMap<>();
    private final Map<String, List<MemoryQueue>> bindings = new ConcurrentHashMap<>();
    private final Map<String, Transport.Listener> connections = new ConcurrentHashMap<>();
    private boolean reachable = true;
    private long listeners;

    public static MemoryBroker named(String name) {
        return NAMED.computeIfAbsent(name, key -> new MemoryBroker());
    }

    /** False drops every connection and refuses new ones. */
    public synchronized void setReachable(boolean reachable) {
        this.reachable = reachable;
        if (!reachable) {
            connections.values().forEach(listener -> listener.lost(unreachable()));
            connections.clear();
        }
    }

    /** Forgets all queues. */
    public synchronized void clear() {
        List.copyOf(queues.keySet()).forEach(this::delete);
    }

    public void deleteQueue(String group, String pattern) {
        delete(group + "." + pattern);
    }

    /**
     * Whether no queue has a message that is on its way, or that a reader could take.
     *
     * @param resting how many messages the readers of each queue hold while they wait for a time to come
     * @param full the queues whose readers have no room
     */
    public synchronized boolean isQuiet(long now, Map<String, Integer> resting, Set<String> full) {
        return queues.entrySet().stream().allMatch(queue -> {
            String name = queue.getKey().split("#", 2)[0];
            return queue.getValue().isQuiet(now, resting.getOrDefault(name, 0), full.contains(name));
        });
    }

    /** When a reader next gets a retry; {@link Long#MAX_VALUE} if none waits. */
    public synchronized long nextRetry(long now) {
        return queues.values().stream()
                .mapToLong(MemoryQueue::nextRetry)
                .filter(due -> due > now)
                .min()
                .orElse(Long.MAX_VALUE);
    }

    /** Makes every reader look again, as it must when a test has moved the clock. */
    public synchronized void wakeReaders() {
        queues.values().forEach(MemoryQueue::wakeReaders);
    }

    /** A new, unopened connection. */
    public Transport connection(Timekeeper time) {
        return new MemoryTransport(this, time);
    }

    /** Sends a message with these headers alone, and returns whether a queue took it. */
    public boolean publish(String pattern, Map<String, String> headers, byte[] body) {
        return route(new MemoryMessage(pattern, null, null, headers, body.clone(), null, 0));
    }

    /** Every queue with room gets the message, even if another is full. */
    boolean route(MemoryMessage message) {
        List<MemoryQueue> bound = bindings.getOrDefault(message.pattern(), List.of());
        boolean refused = false;
        for (MemoryQueue queue : bound) {
            refused |= !queue.offer(message);
        }
        if (refused) {
            throw new PartlyStoredException("A queue for '" + message.pattern() + "' is at its max-length");
        }
        return !bound.isEmpty();
    }

    void reply(ReplyAddress to, MemoryMessage reply) {
        Transport.Listener caller = connections.get(to.address());
        if (caller != null && to.correlationId() != null) {
            caller.reply(to.correlationId(), reply);
        }
    }

    synchronized void connect(String address, Transport.Listener listener) {
        if (!reachable) {
            throw unreachable();
        }
        connections.put(address, listener);
    }

    void disconnect(String address) {
        connections.remove(address);
    }

    synchronized boolean has(QueueSpec spec) {
        return queues.containsKey(spec.name());
    }

    /** A name for one listener's queue. */
    synchronized String listenerName(QueueSpec spec) {
        return spec.name() + ":broadcast#" + ++listeners;
    }

    synchronized MemoryQueue declare(QueueSpec spec) {
        MemoryQueue queue = bind(spec.name(), spec);
        queue.bound(spec.limits());
        return queue;
    }

    synchronized MemoryQueue bind(String name, QueueSpec spec) {
        MemoryQueue queue = queues.computeIfAbsent(name, key -> new MemoryQueue());
        for (String pattern : spec.patterns()) {
            bindings.merge(
                    pattern,
                    List.of(queue),
                    (old, added) -> Stream.concat(old.stream(), added.stream())
                            .distinct()
                            .toList());
        }
        return queue;
    }

    synchronized void delete(String name) {
        MemoryQueue queue = queues.remove(name);
        if (queue != null) {
            bindings.replaceAll((pattern, bound) ->
                    bound.stream().filter(other -> !other.equals(queue)).toList());
            queue.delete();
        }
    }

    private static TransportUnavailableException unreachable() {
        return new TransportUnavailableException("The in-memory broker is unreachable");
    }
}
