package dev.waybill.rabbitmq;

import com.rabbitmq.client.AMQP.BasicProperties;
import dev.waybill.spi.EditedBody;
import dev.waybill.spi.QueueSpec;
import dev.waybill.spi.Wire;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Makes the retry, dead and replayed copies of a queue's messages. A copy omits what the broker would act on. */
final class CopyFactory {
    /** Says how many headers a copy lost because they did not fit beside Waybill's. */
    static final String DROPPED = "waybill-dropped-headers";

    private final QueueSpec queue;
    private final int frameMax;

    CopyFactory(QueueSpec queue, int frameMax) {
        this.queue = queue;
        this.frameMax = frameMax;
    }

    Publication retry(AmqpMessage original, Map<String, String> added, Duration delay) {
        BasicProperties properties = properties(original, added, Long.toString(Topology.ttl(delay)));
        return new Publication("", Names.waitQueue(queue, delay), true, properties, original.body());
    }

    Publication dead(AmqpMessage original, Map<String, String> death, Instant now) {
        Map<String, String> added = new HashMap<>(death);
        added.put(DeadLetterMessage.KEY, DeadLetterMessage.newKey(now));
        return new Publication("", Names.dead(queue), true, properties(original, added, null), original.body());
    }

    Publication replay(AmqpMessage letter) {
        return new Publication("", queue.name(), true, properties(letter, Map.of(), null), letter.body());
    }

    Publication replay(AmqpMessage letter, EditedBody body) {
        Map<String, Object> headers = new HashMap<>(letter.table());
        headers.keySet().removeIf(body::drops);
        BasicProperties.Builder properties =
                letter.properties().builder().headers(headers).contentEncoding(null);
        if (body.contentType() != null) {
            properties.contentType(body.contentType());
        }
        return replay(new AmqpMessage(properties.build(), body.bytes(), letter.routedPattern()));
    }

    /** The same letter, with the same key, that ends when its original would have. */
    Publication renewal(DeadLetterMessage letter) {
        AmqpMessage message = letter.message();
        Map<String, String> added = new HashMap<>();
        message.headers().asMap().forEach((name, value) -> {
            String lower = name.toLowerCase(Locale.ROOT);
            if (Wire.describesCopy(lower)) {
                added.put(lower, value);
            }
        });
        added.putAll(letter.death());
        added.put(DeadLetterMessage.KEY, letter.key());
        Duration retention = queue.limits().deadLetterRetention();
        Instant died = letter.time();
        String expiration = retention == null || died == null
                ? null
                : Long.toString(Topology.ttl(retention.minus(Duration.between(died, Instant.now()))));
        return new Publication("", Names.dead(queue), true, properties(message, added, expiration), message.body());
    }

    private BasicProperties properties(AmqpMessage original, Map<String, String> added, @Nullable String expiration) {
        Map<String, Object> own = new HashMap<>(added);
        String pattern = original.routedPattern();
        if (pattern != null) {
            own.put(Wire.PATTERN, pattern);
        }
        Map<String, Object> kept = new HashMap<>(original.table());
        kept.keySet().removeIf(name -> {
            String lower = name.toLowerCase(Locale.ROOT);
            return ControlHeaders.includes(name)
                    || Wire.describesCopy(lower)
                    || lower.equals(DeadLetterMessage.KEY)
                    || own.containsKey(lower);
        });
        BasicProperties source = original.properties();
        // No user id: the broker refuses one that is not the publisher's own.
        BasicProperties.Builder builder = new BasicProperties.Builder()
                .contentType(Names.truncate(source.getContentType()))
                .contentEncoding(Names.truncate(source.getContentEncoding()))
                .messageId(Names.truncate(source.getMessageId()))
                .correlationId(Names.truncate(source.getCorrelationId()))
                .replyTo(Names.truncate(source.getReplyTo()))
                .type(Names.truncate(source.getType()))
                .appId(Names.truncate(source.getAppId()))
                .priority(source.getPriority())
                .timestamp(source.getTimestamp())
                .deliveryMode(Publication.PERSISTENT)
                .expiration(expiration);
        BasicProperties whole = with(builder, kept, own);
        if (Publication.frameSize(whole) > frameMax && own.remove(Wire.STACK_TRACE) != null) {
            whole = with(builder, kept, own);
        }
        return Publication.frameSize(whole) <= frameMax ? whole : shrink(builder, kept, own);
    }

    /** Drops the largest headers, since a copy that cannot be sent would hold up its queue for ever. */
    private BasicProperties shrink(BasicProperties.Builder builder, Map<String, Object> kept, Map<String, Object> own) {
        Map<String, Integer> sizes = new HashMap<>();
        int empty = size(Map.of());
        kept.forEach((name, value) -> sizes.put(name, size(Collections.singletonMap(name, value)) - empty));
        own.put(DROPPED, Integer.toString(kept.size()));
        long room = frameMax - (long) Publication.frameSize(with(builder, Map.of(), own));
        Map<String, Object> fitting = new HashMap<>();
        for (Map.Entry<String, Integer> header :
                sizes.entrySet().stream().sorted(Map.Entry.comparingByValue()).toList()) {
            room -= header.getValue();
            if (room >= 0 && header.getValue() < Integer.MAX_VALUE - empty) {
                fitting.put(header.getKey(), kept.get(header.getKey()));
            }
        }
        own.put(DROPPED, Integer.toString(kept.size() - fitting.size()));
        return with(builder, fitting, own);
    }

    private static int size(Map<String, Object> headers) {
        return Publication.frameSize(
                new BasicProperties.Builder().headers(headers).build());
    }

    private static BasicProperties with(
            BasicProperties.Builder builder, Map<String, Object> kept, Map<String, Object> own) {
        Map<String, Object> headers = new HashMap<>(kept);
        headers.putAll(own);
        return builder.headers(headers).build();
    }
}
