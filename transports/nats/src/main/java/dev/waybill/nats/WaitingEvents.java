package dev.waybill.nats;

import dev.waybill.spi.Outgoing;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;

/**
 * The events that wait for a look-up of their stream. They go on in order across patterns, which may share an adopted
 * stream, except that an overdue look-up holds up no other pattern.
 */
final class WaitingEvents {
    private final Map<Outgoing, Waiter> waiting = new LinkedHashMap<>();
    private volatile boolean empty = true;

    private record Waiter(Route route, BooleanSupplier proceed) {}

    boolean isEmpty() {
        return empty;
    }

    /** {@code proceed} is tried in its turn, until it returns true. It must not block. */
    synchronized void add(Outgoing event, Route route, BooleanSupplier proceed) {
        waiting.put(event, new Waiter(route, proceed));
        empty = false;
        release();
    }

    /** True if it was still here. */
    synchronized boolean remove(Outgoing event) {
        return waiting.remove(event) != null;
    }

    synchronized void release() {
        Set<Route> passed = new HashSet<>();
        for (Iterator<Waiter> line = waiting.values().iterator(); line.hasNext(); ) {
            Waiter next = line.next();
            if (!passed.contains(next.route) && next.proceed.getAsBoolean()) {
                line.remove();
            } else if (next.route.isOverdue() || passed.contains(next.route)) {
                passed.add(next.route);
            } else {
                break;
            }
        }
        empty = waiting.isEmpty();
    }

    synchronized void repeatLookUps() {
        waiting.values().stream().map(Waiter::route).distinct().forEach(Route::repeatIfOverdue);
        release();
    }
}
