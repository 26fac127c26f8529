package dev.waybill.soak;

import java.time.Duration;
import java.util.function.BooleanSupplier;
import java.util.function.IntSupplier;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionTimeoutException;

/** Waits for a run to move on. */
record Watch(Duration patience) {
    private static final Duration POLL = Duration.ofMillis(20);

    /** Nothing moved for too long. */
    static final class Stall extends RuntimeException {
        private static final long serialVersionUID = 1L;

        Stall(String message) {
            super(message);
        }
    }

    void until(String what, BooleanSupplier condition) {
        if (!within(patience, condition)) {
            throw new Stall("waited " + patience.toSeconds() + " s for " + what);
        }
    }

    /** Waits for as long as the count keeps rising. */
    void untilReached(String what, IntSupplier count, int goal) {
        while (count.getAsInt() < goal) {
            int before = count.getAsInt();
            until(what + " beyond " + before, () -> count.getAsInt() > Math.min(before, goal - 1));
        }
    }

    static boolean within(Duration limit, BooleanSupplier condition) {
        try {
            Awaitility.await()
                    .pollInSameThread()
                    .dontCatchUncaughtExceptions()
                    .pollInterval(POLL)
                    .atMost(limit)
                    .until(condition::getAsBoolean);
            return true;
        } catch (ConditionTimeoutException e) {
            return false;
        }
    }
}
