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

/** Adds events to their streams, if groups are there and have room. One thread calls it at a time. */
final class Appender {
    private static final long UNBOUNDED = -1;
    // Saves most batches a round trip. A stream that is gone is still noticed at once, by NOMKSTREAM.
    private static final long TRUST_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private final Redis redis;
    private final Map<String, Target> targets = new HashMap<>();

    Appender(Redis redis) {
        this.redis = redis;
    }

    /** Asks how much room the batch's streams have, except those just seen to have groups and no bound. */
    void survey(List<Outgoing> batch) {
        long now = System.nanoTime();
        targets.values().removeIf(target -> !target.unbounded || now - target.askedAt > TRUST_NANOS);
        List<Command> questions = new ArrayList<>();
        for (Outgoing message : batch) {
            if (message.kind() == Outgoing.Kind.EVENT && !targets.containsKey(message.pattern())) {
                Target target = new Target(message.pattern(), now);
                targets.put(message.pattern(), target);
                questions.add(target.room);
            }
        }
        redis.run(questions);
    }

    void stage(Outgoing event, Pipeline pipeline) {
        Target target = requireNonNull(targets.get(event.pattern()));
        try {
            if (target.room.reply() == null) {
                pipeline.add(event, () -> unrouted(event));
                return;
            }
            target.unbounded = target.room.number() == UNBOUNDED;
            if (!target.unbounded && ++target.taken > target.room.number()) {
                throw new TransportUnavailableException(
                        "A group's queue for '" + event.pattern() + "' is at its max-length");
            }
        } catch (MessagingException refusal) {
            pipeline.add(event, () -> {
                throw refusal;
            });
            return;
        }
        Command add = Command.at(target.stream, XADD, target.stream, "NOMKSTREAM", "*", Wire.ID, event.id());
        String contentType = event.contentType();
        if (contentType != null) {
            add.add(Wire.CONTENT_TYPE, contentType);
        }
        event.headers().forEach(add::add);
        add.add(Fields.BODY, event.body());
        Runnable check = () -> {
            if (add.reply() == null) {
                unrouted(event);
            }
        };
        pipeline.add(event, check, add);
    }

    private static void unrouted(Outgoing event) {
        if (event.requiresConsumer()) {
            throw new NoRouteException(event.pattern());
        }
    }

    private static final class Target {
        private final String stream;
        private final Command room;
        private final long askedAt;
        private boolean unbounded;
        private long taken;

        Target(String pattern, long askedAt) {
            this.stream = Keys.stream(pattern);
            this.room = Command.running(Script.ROOM, List.of(stream, Keys.groups(stream)));
            this.askedAt = askedAt;
        }
    }
}
