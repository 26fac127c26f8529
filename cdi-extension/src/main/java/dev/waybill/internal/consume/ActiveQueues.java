package dev.waybill.internal.consume;

import dev.waybill.spi.Text;
import java.util.Comparator;
import java.util.List;

/** The queues that this application consumes. */
public record ActiveQueues(List<ActiveQueue> all) {
    public List<ActiveQueue> events() {
        return all.stream().filter(queue -> !queue.plan().spec().request()).toList();
    }

    /** The event queues that go by a pattern or topic, the one that is named so first. */
    public List<ActiveQueue> events(String name) {
        return find(events(), name, "event pattern");
    }

    public ActiveQueue event(String name) {
        return events(name).get(0);
    }

    /** The same, with request queues too. */
    public List<ActiveQueue> named(String name) {
        return find(all, name, "pattern");
    }

    private static List<ActiveQueue> find(List<ActiveQueue> among, String name, String kind) {
        List<ActiveQueue> found = among.stream()
                .filter(queue -> queue.plan().goesBy(name))
                .sorted(Comparator.comparing((ActiveQueue queue) -> queue.plan().isBroadcast())
                        .thenComparing(queue -> !queue.plan().spec().patterns().contains(name)))
                .toList();
        if (found.isEmpty()) {
            throw new IllegalArgumentException(
                    "'" + Text.line(name) + "' is no active " + kind + "; waybill.consume activates "
                            + among.stream()
                                    .filter(queue -> !queue.plan().former())
                                    .flatMap(queue -> queue.plan().spec().patterns().stream())
                                    .distinct()
                                    .toList());
        }
        return found;
    }
}
