package dev.waybill.redis;

import dev.waybill.spi.Delivery;
import dev.waybill.spi.Wire;
import java.util.function.Consumer;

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

    static StreamEntry read(ReplyStream in, int key, int deliveries, long leasedAt) {
        in.readArrayLength();
        byte[] id = in.readBulkString();
        RedisMessage fields = RedisMessage.ofEntry(in.readArrayLength(), in::readBulkString);
        return new StreamEntry(id, fields, key, deliveries, leasedAt);
    }

    /** Reads the reply to XREADGROUP on one stream, an entry at a time. */
    static void readNew(ReplyStream in, long leasedAt, Consumer<StreamEntry> sink) {
        if (in.readArrayLength() > 0) {
            // A pair of the stream's name and its entries.
            in.readArrayLength();
            in.readReply();
            for (int left = in.readArrayLength(); left > 0; left--) {
                sink.accept(read(in, QueueKeys.STREAM, 1, leasedAt));
            }
        }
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
