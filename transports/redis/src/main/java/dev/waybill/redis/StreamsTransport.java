package dev.waybill.redis;

import static java.util.Objects.requireNonNullElse;

import dev.waybill.MessagingException;
import dev.waybill.spi.DeadLetterStore;
import dev.waybill.spi.ExclusiveSource;
import dev.waybill.spi.MonitoredTransport;
import dev.waybill.spi.Outgoing;
import dev.waybill.spi.QueueSpec;
import dev.waybill.spi.Source;
import dev.waybill.spi.Wire;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.HostAndPort;

/** Carries events on streams. It leaves requests, and opening and closing, to the Pub/Sub transport. */
final class StreamsTransport implements MonitoredTransport {
    private static final int OLDEST_VERSION = 7;

    private final RedisClient redis;
    private final DurableWrites writes;
    private final PubSubTransport pubSub;
    private final StreamAppender appender;

    StreamsTransport(RedisClient redis, StorageCheck storage) {
        this.redis = redis;
        this.writes = new DurableWrites(redis, storage);
        this.pubSub = new PubSubTransport(redis, writes);
        this.appender = new StreamAppender(redis);
    }

    @Override
    public void open(Listener listener) {
        pubSub.open(listener);
        redis.topology().masters().forEach(this::checkVersion);
        writes.admitMasters();
    }

    @Override
    public boolean isAlive() {
        return pubSub.isAlive();
    }

    @Override
    public void declare(QueueSpec queue) {
        if (queue.request()) {
            pubSub.declare(queue);
            return;
        }
        QueueKeys keys = QueueKeys.of(queue);
        Command declare = keys.script(Script.DECLARE)
                .add(queue.declare(), requireNonNullElse(queue.limits().maxLength(), 0));
        if (Replies.number(writes.call(declare)) == 0) {
            throw new MessagingException(
                    "The stream '" + keys.stream() + "' does not exist; create it, or remove declare=false");
        }
    }

    @Override
    public Source source(QueueSpec queue) {
        return queue.request() ? pubSub.source(queue) : new StreamSource(redis, writes, queue);
    }

    @Override
    public @Nullable ExclusiveSource tryOwn(QueueSpec queue, String owner) {
        return OwnedSource.tryOpen(redis, writes, queue, owner);
    }

    @Override
    public Source listen(QueueSpec queue) {
        return new ListenerSource(redis, queue);
    }

    @Override
    public boolean exists(QueueSpec queue) {
        return Replies.number(redis.call(QueueKeys.of(queue).script(Script.EXISTS))) == 1;
    }

    @Override
    public void send(List<Outgoing> batch) {
        SendBatch sends = new SendBatch();
        appender.checkCapacity(batch);
        boolean hasEvents = false;
        for (Outgoing message : batch) {
            if (message.kind() == Outgoing.Kind.EVENT) {
                appender.stage(message, sends);
                hasEvents = true;
            } else {
                pubSub.stage(message, sends);
            }
        }
        if (hasEvents) {
            sends.run(writes);
        } else {
            sends.run(redis);
        }
    }

    @Override
    public OptionalLong backlog(QueueSpec queue) {
        return OptionalLong.of(Replies.number(redis.call(QueueKeys.of(queue).script(Script.BACKLOG))));
    }

    @Override
    public DeadLetterStore deadLetters(QueueSpec queue) {
        return new DeadLetterStream(redis, writes, queue);
    }

    @Override
    public void retire(String group, String pattern) {
        writes.call(QueueKeys.of(group, pattern).script(Script.RETIRE));
    }

    @Override
    public void close(Duration grace) {
        long deadline = System.nanoTime() + grace.toNanos();
        writes.flush(grace);
        pubSub.close(Duration.ofNanos(Math.max(0, deadline - System.nanoTime())));
    }

    private void checkVersion(HostAndPort node) {
        String version = redis.topology().helloField(node, "version");
        if (Wire.number(version.split("\\.", 2)[0]).orElse(OLDEST_VERSION) < OLDEST_VERSION) {
            throw new MessagingException("Redis at " + node + " is " + version + ", and redis-streams needs 7.0");
        }
    }
}
