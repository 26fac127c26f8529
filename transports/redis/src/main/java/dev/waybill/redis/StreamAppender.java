package dev.waybill.redis;

import static java.util.Objects.requireNonNull;
import static redis.clients.jedis.Protocol.Command.XADD;

import dev.waybill.MessagingException;
import dev.waybill.NoRouteException;
import dev.waybill.TransportUnavailableException;
import dev.waybill.spi.Outgoing;
import dev.waybill.spi.Wire;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Adds events to their streams, if these have consumer groups with room. One thread calls it at a time. */
final class StreamAppender {
    private static final long UNBOUNDED = -1;
    // Caching that a stream is unbounded saves most batches a round trip. NOMKSTREAM still detects a deleted stream.
    private static final long CACHE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private final RedisClient redis;
    private final Map<String, Target> targets = new HashMap<>();

    StreamAppender(RedisClient redis) {
        this.redis = redis;
    }

    /** Asks how many more events each of the batch's streams takes, unless it is cached as unbounded. */
    void checkCapacity(List<Outgoing> batch) {
        long now = System.nanoTime();
        targets.values().removeIf(target -> !target.unbounded || now - target.checkedAt > CACHE_NANOS);
        List<Command> queries = new ArrayList<>();
        for (Outgoing message : batch) {
            if (message.kind() == Outgoing.Kind.EVENT && !targets.containsKey(message.pattern())) {
                Target target = new Target(message.pattern(), now);
                targets.put(message.pattern(), target);
                queries.add(target.capacity);
            }
        }
        redis.run(queries);
    }

    void stage(Outgoing event, SendBatch sends) {
        Target target = requireNonNull(targets.get(event.pattern()));
        try {
            if (target.capacity.reply() == null) {
                sends.add(event, () -> failIfConsumerRequired(event));
                return;
            }
            target.unbounded = target.capacity.number() == UNBOUNDED;
            if (!target.unbounded && ++target.taken > target.capacity.number()) {
                throw new TransportUnavailableException(
                        "A group's queue for '" + event.pattern() + "' is at its max-length");
            }
        } catch (MessagingException failure) {
            sends.add(event, () -> {
                throw failure;
            });
            return;
        }
        Command add = Command.at(target.stream, XADD, target.stream, "NOMKSTREAM", "*", Wire.ID, event.id());
        String contentType = event.contentType();
        if (contentType != null) {
            add.add(Wire.CONTENT_TYPE, contentType);
        }
        event.headers().forEach(add::add);
        add.add(RedisMessage.BODY, event.body());
        Runnable check = () -> {
            if (add.reply() == null) {
                failIfConsumerRequired(event);
            }
        };
        sends.add(event, check, add);
    }

    private static void failIfConsumerRequired(Outgoing event) {
        if (event.requiresConsumer()) {
            throw new NoRouteException(event.pattern());
        }
    }

    private static final class Target {
        private final String stream;
        private final Command capacity;
        private final long checkedAt;
        private boolean unbounded;
        private long taken;

        Target(String pattern, long checkedAt) {
            this.stream = QueueKeys.stream(pattern);
            this.capacity = Command.running(Script.CAPACITY, List.of(stream, QueueKeys.groups(stream)));
            this.checkedAt = checkedAt;
        }
    }
}
