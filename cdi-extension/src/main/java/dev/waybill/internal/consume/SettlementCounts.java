package dev.waybill.internal.consume;

import dev.waybill.DrainSummary;
import java.util.concurrent.atomic.AtomicLong;

/** What a drain has settled. */
final class SettlementCounts {
    final AtomicLong delivered = new AtomicLong();
    final AtomicLong retried = new AtomicLong();
    final AtomicLong deadLettered = new AtomicLong();

    DrainSummary summary(boolean empty) {
        return new DrainSummary(delivered.get(), retried.get(), deadLettered.get(), empty);
    }
}
