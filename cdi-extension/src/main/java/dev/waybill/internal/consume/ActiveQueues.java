package dev.waybill.internal.consume;

import dev.waybill.spi.Text;
import java.util.List;

/** The queues that this application consumes. */
public record ActiveQueues(List<ActiveQueue> all) {
    public List<ActiveQueue> events() {
        return all.stream().filter(queue -> !queue.plan().spec().request()).toList();
    }

    public ActiveQueue event(String pattern) {
        return events().stream()
                .filter(queue -> queue.plan().spec().patterns().contains(pattern))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("'" + Text.line(pattern)
                        + "' is no active event pattern; waybill.consume activates "
                        + events().stream()
                                .flatMap(queue -> queue.plan().spec().patterns().stream())
                                .toList()));
    }
}
