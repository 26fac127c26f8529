package dev.waybill.redis;

import dev.waybill.spi.Delivery;
import dev.waybill.spi.Wire;

/** One delivery of an entry. Its consumer and its delivery count together are the fencing token that scripts check. */
final class StreamEntry extends RedisMessage implements Delivery {
    private final byte[] id;
    private final int key;
    private final int deliveries;
    private volatile long leasedAt;

    /**
     * An entry that has just been read or claimed.
     *
     * @param key {@link QueueKeys#STREAM} or {@link QueueKeys#RETRIES}
     * @param leasedAt a time on the server's clock, no later than the start of the lease
     */
    StreamEntry(byte[] id, RedisMessage fields, int key, int deliveries, long leasedAt) {
        super(fields);
        this.id = id;
        this.key = key;
        this.deliveries = deliveries;
        this.leasedAt = leasedAt;
    }

    @Override
    public int attempt() {
        return (key == QueueKeys.RETRIES ? Wire.attempt(this) : 1) + returns();
    }

    @Override
    public int returns() {
        return deliveries - 1;
    }

    byte[] id() {
        return id;
    }

    int key() {
        return key;
    }

    int deliveries() {
        return deliveries;
    }

    long leasedAt() {
        return leasedAt;
    }

    void renewedAt(long serverMillis) {
        leasedAt = serverMillis;
    }

    StreamEntry withoutFields() {
        return new StreamEntry(id, RedisMessage.bare(new byte[0]), key, deliveries, leasedAt);
    }
}
