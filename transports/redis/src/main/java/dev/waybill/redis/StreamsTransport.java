package dev.waybill.redis;

import static java.util.Objects.requireNonNullElse;
import static redis.clients.jedis.Protocol.Command.INFO;

import dev.waybill.MessagingException;
import dev.waybill.TransportUnavailableException;
import dev.waybill.spi.DeadLetterStore;
import dev.waybill.spi.MonitoredTransport;
import dev.waybill.spi.Outgoing;
import dev.waybill.spi.QueueSpec;
import dev.waybill.spi.Source;
import dev.waybill.spi.Wire;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import redis.clients.jedis.HostAndPort;

/** Carries events on streams. It leaves requests, and opening and closing, to the Pub/Sub transport. */
final class StreamsTransport implements MonitoredTransport {
    private static final int OLDEST_VERSION = 7;

    private final RedisClient redis;
    private final boolean requiresPersistence;
    private final PubSubTransport pubSub;
    private final StreamAppender appender;

    StreamsTransport(RedisClient redis, boolean requiresPersistence) {
        this.redis = redis;
        this.requiresPersistence = requiresPersistence;
        this.pubSub = new PubSubTransport(redis);
        this.appender = new StreamAppender(redis);
    }

    @Override
    public void open(Listener listener) {
        pubSub.open(listener);
        redis.topology().masters().forEach(this::checkVersionAndPersistence);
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
        if (Replies.number(redis.call(declare)) == 0) {
            throw new MessagingException(
                    "The stream '" + keys.stream() + "' does not exist; create it, or remove declare=false");
        }
    }

    @Override
    public Source source(QueueSpec queue) {
        return queue.request() ? pubSub.source(queue) : new StreamSource(redis, queue);
    }

    @Override
    public void send(List<Outgoing> batch) {
        SendBatch sends = new SendBatch();
        appender.checkCapacity(batch);
        for (Outgoing message : batch) {
            if (message.kind() == Outgoing.Kind.EVENT) {
                appender.stage(message, sends);
            } else {
                pubSub.stage(message, sends);
            }
        }
        sends.run(redis);
    }

    @Override
    public OptionalLong backlog(QueueSpec queue) {
        return OptionalLong.of(Replies.number(redis.call(QueueKeys.of(queue).script(Script.BACKLOG))));
    }

    @Override
    public DeadLetterStore deadLetters(QueueSpec queue) {
        return new DeadLetterStream(redis, queue);
    }

    @Override
    public void retire(String group, String pattern) {
        redis.call(QueueKeys.of(group, pattern).script(Script.RETIRE));
    }

    @Override
    public void close(Duration grace) {
        pubSub.close(grace);
    }

    private void checkVersionAndPersistence(HostAndPort node) {
        String version = redis.topology().helloField(node, "version");
        if (Wire.number(version.split("\\.", 2)[0]).orElse(OLDEST_VERSION) < OLDEST_VERSION) {
            throw new MessagingException("Redis at " + node + " is " + version + ", and redis-streams needs 7.0");
        }
        if (!requiresPersistence) {
            return;
        }
        // Hosted servers often disable CONFIG, so the settings are read from INFO.
        List<String> info = Replies.text(redis.servers().call(node, Command.of(INFO)))
                .lines()
                .toList();
        if (info.contains("loading:1")) {
            // A server reports aof_enabled:0 until it has loaded its append-only file.
            throw new TransportUnavailableException("Redis at " + node + " is still loading its data");
        }
        List<String> risks = new ArrayList<>();
        if (!info.contains("aof_enabled:1")) {
            risks.add("keeps no append-only file (set 'appendonly yes')");
        }
        // The volatile policies evict only keys that expire, and no key that holds events does.
        if (info.stream().anyMatch(line -> line.startsWith("maxmemory_policy:allkeys"))) {
            risks.add("may evict any key (set 'maxmemory-policy noeviction')");
        }
        if (!risks.isEmpty()) {
            throw new MessagingException("Redis at " + node + " " + String.join(" and ", risks)
                    + ", so it can lose confirmed events; to accept that, set require-persistence=false");
        }
    }
}
