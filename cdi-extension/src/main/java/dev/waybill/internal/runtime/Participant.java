package dev.waybill.internal.runtime;

import dev.waybill.internal.time.Deadline;
import java.time.Duration;
import java.util.Map;

/** Something beside the transports that shares their start, grace period, close and health. */
public interface Participant {
    /** Runs after the transports have opened, and before any queue is consumed. Throwing fails the deployment. */
    default void start() {}

    /** Takes no new work while the server is suspended. It does not wait. */
    default void setSuspended(boolean suspended) {}

    /** Waits until running work has finished, or the server is resumed. */
    default void awaitSuspended() {}

    /** Takes no new work, without waiting. */
    default void stopIntake() {}

    /** Lets running work finish until the deadline, and then cancels it. */
    default void awaitStop(Deadline deadline) {}

    /** Safe without a start, and after one that failed. Participants close in reverse, after the transports. */
    void close(Duration grace);

    /** What the health check says of it. */
    default Map<String, String> details() {
        return Map.of();
    }
}
