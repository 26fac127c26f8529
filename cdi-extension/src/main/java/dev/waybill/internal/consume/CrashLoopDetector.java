package dev.waybill.internal.consume;

import dev.waybill.spi.Delivery;
import java.util.List;

/**
 * Notices messages that keep coming back unsettled. While any is about, the queue holds one message at a time, so that
 * a crash counts against its cause alone.
 */
final class CrashLoopDetector {
    private static final int SUSPICIOUS_RETURNS = 5;

    private int readsLeft;

    static boolean anySuspect(List<Delivery> deliveries) {
        for (Delivery delivery : deliveries) {
            if (delivery.returns() >= SUSPICIOUS_RETURNS) {
                return true;
            }
        }
        return false;
    }

    boolean active() {
        return readsLeft > 0;
    }

    /** Lasts until as many messages as were handed back have been read, the last of them no suspect. */
    void begin(int handedBack) {
        readsLeft = handedBack + 1;
    }

    void read(List<Delivery> deliveries, boolean waited) {
        if (deliveries.isEmpty()) {
            readsLeft = waited ? 0 : readsLeft;
        } else {
            readsLeft = Math.max(readsLeft - 1, anySuspect(deliveries) ? 1 : 0);
        }
    }
}
