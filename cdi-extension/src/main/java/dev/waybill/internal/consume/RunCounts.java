package dev.waybill.internal.consume;

import java.util.List;
import java.util.concurrent.atomic.LongAdder;

/** How many of a queue's deliveries this replica has dispatched, and how many of those went wrong. */
public final class RunCounts {
    private final LongAdder processed = new LongAdder();
    private final LongAdder failed = new LongAdder();

    void add(List<HeldMessage> batch) {
        processed.add(batch.size());
        for (HeldMessage message : batch) {
            if (message.trouble() != null) {
                failed.increment();
            }
        }
    }

    public long processed() {
        return processed.sum();
    }

    public long failed() {
        return failed.sum();
    }
}
