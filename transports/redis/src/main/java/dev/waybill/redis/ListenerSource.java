package dev.waybill.redis;

import dev.waybill.TransportUnavailableException;
import dev.waybill.TransportUnsupportedException;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.ExclusiveSource;
import dev.waybill.spi.QueueSpec;
import dev.waybill.spi.Settled;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import redis.clients.jedis.Protocol;

/** Hears a stream through a group of its own, which keeps nothing pending and lapses unless it is kept alive. */
final class ListenerSource implements ExclusiveSource {
    private static final Logger LOG = System.getLogger(ListenerSource.class.getName());
    private static final Duration LEASE = Duration.ofSeconds(60);
    /** Also the longest that a stop waits. */
    private static final long LONGEST_BLOCK_MILLIS = 250;

    private final RedisClient redis;
    private final QueueSpec queue;
    private final QueueKeys keys;

    ListenerSource(RedisClient redis, QueueSpec queue) {
        this.redis = redis;
        this.queue = queue;
        QueueKeys group = QueueKeys.of(queue);
        keys = new QueueKeys(queue.group() + ":live:" + UUID.randomUUID(), group.stream(), group.prefix());
        run("start");
    }

    @Override
    public List<Delivery> read(int max, Duration wait) {
        Command read = Command.at(
                keys.stream(), Protocol.Command.XREADGROUP, "GROUP", keys.group(), "listener", "NOACK", "COUNT", max);
        if (!wait.isZero()) {
            read.add("BLOCK", Math.min(LONGEST_BLOCK_MILLIS, wait.toMillis() + 1));
        }
        List<Delivery> entries = new ArrayList<>();
        redis.call(read.add("STREAMS", keys.stream(), ">").readBy(in -> StreamEntry.readNew(in, 0, entries::add)));
        return entries;
    }

    @Override
    public Duration keepAlive() {
        run("keep");
        return LEASE;
    }

    @Override
    public List<Delivery> stopIntake() {
        return List.of();
    }

    @Override
    public boolean takesAcks() {
        return false;
    }

    @Override
    public List<Delivery> settle(List<Settled> batch) {
        return List.of();
    }

    @Override
    public void release(List<Delivery> unstarted) {
        throw new TransportUnsupportedException("A listener cannot take events back");
    }

    @Override
    public void close() {
        try {
            run("end");
        } catch (RuntimeException e) {
            LOG.log(Level.DEBUG, "The group is removed once it has lapsed", e);
        }
    }

    private void run(String action) {
        boolean ownsStream = queue.address() == null && queue.declare();
        if (Replies.number(redis.call(
                        keys.script(Script.LISTEN).add(action, LEASE.toMillis(), queue.declare(), ownsStream)))
                == 0) {
            throw new TransportUnavailableException(
                    "The stream '" + keys.stream() + "', or this replica's group on it, is gone");
        }
    }
}
