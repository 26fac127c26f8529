package dev.waybill.internal.dispatch;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * How many of a destination's events an outbox may have in flight. After a failure it is one, so that none overtakes
 * another, and each confirm allows one more. After a refusal that repeats an event for the groups that had room, it is
 * none until a probe is confirmed.
 */
final class ResendLimit {
    private final int most;
    /** Only the destinations that are below the most. Each is sent to by one thread at a time. */
    private final Map<String, Integer> lowered = new ConcurrentHashMap<>();

    ResendLimit(int most) {
        this.most = most;
    }

    int allowed(String destination) {
        return lowered.getOrDefault(destination, most);
    }

    void confirmed(String destination, int count) {
        lowered.computeIfPresent(destination, (same, allowed) -> allowed + count < most ? allowed + count : null);
    }

    void failed(String destination, boolean partlyStored) {
        lowered.merge(destination, partlyStored ? 0 : 1, Math::min);
    }
}
