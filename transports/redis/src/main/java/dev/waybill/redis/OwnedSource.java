package dev.waybill.redis;

import dev.waybill.spi.ExclusiveSource;
import dev.waybill.spi.QueueSpec;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads a group's entries under its {@link OwnerKey}, and none while an earlier one is with another consumer. */
final class OwnedSource extends StreamSource implements ExclusiveSource {
    private static final Logger LOG = System.getLogger(OwnedSource.class.getName());
    private static final long OTHERS_HOLD_ENTRIES = 2;

    private final RedisClient redis;
    private final OwnerKey key;

    private OwnedSource(RedisClient redis, DurableWrites writes, QueueSpec queue, OwnerKey key) {
        super(redis, writes, queue, key.consumer());
        this.redis = redis;
        this.key = key;
    }

    /** Null while another replica owns the queue. */
    static @Nullable OwnedSource tryOpen(RedisClient redis, DurableWrites writes, QueueSpec queue, String owner) {
        OwnerKey key = OwnerKey.of(queue, owner);
        return Replies.number(redis.call(key.command("take"))) == 0 ? null : new OwnedSource(redis, writes, queue, key);
    }

    @Override
    public Duration keepAlive() {
        if (Replies.number(redis.call(key.command("keep"))) == 0) {
            throw key.loss();
        }
        return key.lease();
    }

    @Override
    Command pollScript(Object... arguments) {
        return key.keys().ownersScript(Script.POLL).add(arguments).add(key.value());
    }

    @Override
    boolean runRead(Command read) {
        Command check = key.command("check");
        redis.run(List.of(read, check));
        var unused = read.reply();
        if (check.number() == 0) {
            throw key.loss();
        }
        return check.number() != OTHERS_HOLD_ENTRIES;
    }

    @Override
    public void close() {
        super.close();
        try {
            redis.call(key.command("free"));
        } catch (RuntimeException e) {
            LOG.log(Level.DEBUG, "The queue is free once its lease has run out", e);
        }
    }
}
