package dev.waybill.soak;

import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * What a run found.
 *
 * @param stall why it ended before all events were sent, if it did
 */
record Outcome(
        Settings settings, List<Strike> strikes, Optional<String> stall, Audit audit, OrderAudit order, Duration time) {
    /**
     * A fault as it happened.
     *
     * @param confirmed the events confirmed when it struck
     * @param backlog how many of those had not yet reached a handler
     * @param outage until its victim was back, or the cluster had a new leader
     * @param recovery from then until an event was handled that no consumer had held
     * @param bothBack from then until each consumer had handled one
     * @param publisherBack from then until a send was confirmed
     * @param neededOldLeader whether some client was still not back when the run let the old leader return
     */
    record Strike(
            Fault.Kind kind,
            int confirmed,
            int backlog,
            Duration outage,
            Duration recovery,
            Duration bothBack,
            Duration publisherBack,
            boolean neededOldLeader) {}

    boolean passed() {
        return audit.lost().isEmpty() && order.early().isEmpty() && stall.isEmpty();
    }
}
