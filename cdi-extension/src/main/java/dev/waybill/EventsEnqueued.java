package dev.waybill;

import java.util.Set;

/**
 * The CDI event that follows confirmed publishes, for hosts that nudge a drain. It is fired off the publisher's thread,
 * and publishes that are confirmed while observers run are gathered into the next one.
 *
 * @param patterns the patterns published since the last such event
 */
public record EventsEnqueued(Set<String> patterns) {
    public EventsEnqueued {
        patterns = Set.copyOf(patterns);
    }
}
