package dev.waybill.rabbitmq;

import dev.waybill.spi.QueueSpec;
import java.util.Map;

/**
 * Reads how often a redelivered message has come back.
 *
 * @param header where the broker counts every return; from 4.3, {@code x-delivery-count} omits nacks and timeouts
 * @param lastChance the count from which the broker may soon drop the message
 * @param crashLoop the count at which the core makes it a dead letter
 */
record ReturnCount(String header, int lastChance, long crashLoop) {
    private static final String DELIVERIES = "x-delivery-count";
    private static final String ACQUISITIONS = "x-acquired-count";
    /** From 4.0 a quorum queue drops a message after 20 returns by default, and one crash can cost two. */
    private static final int BEFORE_DEFAULT_LIMIT = 17;

    /** A queue that Waybill has not declared may have the default limit, so a message there must die before that. */
    static ReturnCount of(QueueSpec queue, BrokerVersion version) {
        return new ReturnCount(
                version.isAtLeast(4, 3) ? ACQUISITIONS : DELIVERIES,
                !queue.declare() && version.isAtLeast(4, 0) ? BEFORE_DEFAULT_LIMIT : Integer.MAX_VALUE,
                queue.limits().crashLoopReturns());
    }

    /** A classic queue has no count, and gives only the flag. */
    int read(Map<String, Object> headers) {
        long count = headers.get(header) instanceof Number number ? number.longValue() : 1;
        // Only what the broker holds against its limit can bring the end closer.
        if (count >= lastChance && headers.get(DELIVERIES) instanceof Number held && held.longValue() >= lastChance) {
            count = Math.max(count, crashLoop);
        }
        return (int) Math.max(1, Math.min(Integer.MAX_VALUE, count));
    }
}
