package dev.waybill.redis;

import dev.waybill.Headers;
import dev.waybill.MessagingException;
import dev.waybill.TransportUnavailableException;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.PushBuffer;
import dev.waybill.spi.ReplyAddress;
import dev.waybill.spi.ThrottledLog;
import dev.waybill.spi.Wire;
import java.lang.System.Logger;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Refuses the requests that a transport's sources have no room for. Another replica may have room, so a request goes to the
 * core, to be answered with {@code overloaded}, only on the last replica to refuse it. Finding that out takes a round
 * trip, which the subscriber's thread must not wait for, so {@link #run} needs a thread of its own.
 */
final class RequestOverflow {
    static final long MAX_WAITING_BYTES = 16 << 20;

    private static final Logger LOG = System.getLogger(RequestOverflow.class.getName());
    private static final int MAX_BATCH = 1000;
    private static final int OBJECT_OVERHEAD_BYTES = 512;

    private final RedisClient redis;
    private final PushBuffer<Refused> waiting = new PushBuffer<>();
    private final ThrottledLog drops = new ThrottledLog(LOG);
    private final ThrottledLog failures = new ThrottledLog(LOG);

    RequestOverflow(RedisClient redis) {
        this.redis = redis;
    }

    /** Does not block. The sink gets the request later if at all, with no body and no header but its id. */
    void refuse(String id, @Nullable ReplyAddress replyTo, String channel, Consumer<Delivery> sink) {
        if (waiting.holds(Integer.MAX_VALUE, MAX_WAITING_BYTES)) {
            drops.warn(
                    () -> "A request on '" + channel + "' found the buffer full, and came too fast even to be refused;"
                            + " its caller times out unless another replica runs it. Add replicas, or raise concurrency");
        } else {
            waiting.add(new Refused(id, replyTo, channel, sink));
        }
    }

    /** Runs until it is closed, and then throws. */
    void run() {
        while (true) {
            Map<Command, Refused> refusals = new LinkedHashMap<>();
            for (Delivery next : waiting.take(MAX_BATCH, Duration.ofDays(1))) {
                Refused request = (Refused) next;
                refusals.put(Tickets.refuse(request.id(), request.channel()), request);
            }
            redis.run(List.copyOf(refusals.keySet()));
            refusals.forEach(this::passOnIfTaken);
        }
    }

    void close() {
        waiting.takeAll();
        waiting.fail(new TransportUnavailableException("The connection to Redis has ended"));
    }

    private void passOnIfTaken(Command refusal, Refused request) {
        try {
            if (refusal.number() == 1) {
                request.sink().accept(request);
            }
        } catch (MessagingException e) {
            failures.warn(() -> "A request on '" + request.channel()
                    + "' found the buffer full, and could not be refused: " + e.getMessage());
        }
    }

    /** The parts of a request that are needed to answer it. */
    private record Refused(String id, @Nullable ReplyAddress replyTo, String channel, Consumer<Delivery> sink)
            implements Delivery {
        @Override
        public int attempt() {
            return 1;
        }

        @Override
        public int returns() {
            return 0;
        }

        @Override
        public byte[] body() {
            return new byte[0];
        }

        @Override
        public Headers headers() {
            return Headers.of(Wire.ID, id);
        }

        @Override
        public @Nullable String header(String name) {
            return headers().header(name);
        }

        /** The reply address holds a second copy of the id, and a character can take two bytes. */
        @Override
        public long weight() {
            return OBJECT_OVERHEAD_BYTES
                    + 2L
                            * (2L * id.length()
                                    + (replyTo == null ? 0 : replyTo.address().length()));
        }
    }
}
