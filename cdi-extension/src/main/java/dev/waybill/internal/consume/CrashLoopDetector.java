package dev.waybill.internal.consume;

import dev.waybill.spi.Delivery;
import java.util.List;

/**
 * Notices suspects: messages that keep coming back unsettled. The queue then holds one message at a time, so that a
 * crash counts against its cause alone.
 */
final class CrashLoopDetector {
    private static final int SUSPICIOUS_RETURNS = 5;

    private int isolatedReadsLeft;

    static boolean anySuspect(List<Delivery> deliveries) {
        for (Delivery delivery : deliveries) {
            if (isSuspect(delivery)) {
                return true;
            }
        }
        return false;
    }

    static boolean isSuspect(Delivery delivery) {
        return delivery.returns() >= SUSPICIOUS_RETURNS;
    }

    /** Whether one more return would make it a suspect, or it is one. */
    static boolean isNearlySuspect(Delivery delivery) {
        return delivery.returns() >= SUSPICIOUS_RETURNS - 1;
    }

    boolean isIsolating() {
        return isolatedReadsLeft > 0;
    }

    /** Isolates the messages that were just released, and goes on until a read brings no suspect. */
    void isolate(int released) {
        isolatedReadsLeft = released + 1;
    }

    void afterIsolatedRead(List<Delivery> deliveries, boolean waited) {
        if (!deliveries.isEmpty()) {
            isolatedReadsLeft = Math.max(isolatedReadsLeft - 1, anySuspect(deliveries) ? 1 : 0);
        } else if (waited) {
            isolatedReadsLeft = 0;
        }
    }
}
