package dev.waybill.nats;

import io.nats.client.api.AccountLimits;
import io.nats.client.api.AccountStatistics;
import io.nats.client.api.AccountTier;

/** Sizes the streams of an account that demands a size for each, and reserves that much of its storage. */
final class StreamSizes {
    private static final long LARGEST = 256 << 20;
    /** Each stream takes this part of what is left, since nobody knows how many more will come. */
    private static final int PARTS = 32;

    private StreamSizes() {}

    /** {@code least} has room for the largest message. */
    static long fitting(AccountStatistics account, int replicas, long least) {
        AccountTier tier = account.getTiers().get("R" + replicas);
        AccountLimits limits = tier == null ? account.getLimits() : tier.getLimits();
        long size = LARGEST;
        if (limits != null && limits.getMaxStorage() > 0) {
            long reserved = tier == null ? account.getReservedStorage() : tier.getReservedStorageBytes();
            size = Math.min(size, Math.max(least, (limits.getMaxStorage() - reserved) / PARTS / replicas));
        }
        return limits != null && limits.getStorageMaxStreamBytes() > 0
                ? Math.min(size, limits.getStorageMaxStreamBytes())
                : size;
    }
}
