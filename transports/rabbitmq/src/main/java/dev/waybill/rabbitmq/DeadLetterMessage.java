package dev.waybill.rabbitmq;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waybill.DeadLetter;
import dev.waybill.Headers;
import dev.waybill.Reasons;
import dev.waybill.Settlement;
import dev.waybill.spi.QueueSpec;
import dev.waybill.spi.StoredDeadLetter;
import dev.waybill.spi.Wire;
import java.time.Instant;
import java.util.Date;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * A message in a dead queue, put there by Waybill or by the broker.
 *
 * @param key stable, and ordered by the time of death
 * @param message what a replay copies
 * @param death the death headers that a letter of the broker's lacks
 */
record DeadLetterMessage(String key, AmqpMessage message, Map<String, String> death) {
    static final String KEY = "waybill-dead-key";

    private static final AtomicLong LAST_MICROS = new AtomicLong();
    private static final HexFormat HEX = HexFormat.of();

    /** Keys of one process ascend even within a millisecond. */
    static String newKey(Instant now) {
        long micros = LAST_MICROS.accumulateAndGet(now.toEpochMilli() * 1000, (last, time) -> Math.max(last + 1, time));
        return key(micros, ThreadLocalRandom.current().nextLong());
    }

    static boolean isKey(String text) {
        return text.length() == 32 && text.chars().allMatch(HexFormat::isHexDigit);
    }

    static DeadLetterMessage of(QueueSpec queue, AmqpMessage stored) {
        // Waybill's copies have no x-death, and the broker puts the latest death first.
        if (stored.table().get("x-death") instanceof List<?> deaths
                && !deaths.isEmpty()
                && deaths.get(0) instanceof Map<?, ?> death) {
            return ofBroker(queue, stored, death);
        }
        String key = stored.header(KEY);
        return new DeadLetterMessage(
                key != null && isKey(key) ? key : key(0, fingerprint(stored)),
                new AmqpMessage(stored.properties(), stored.body(), null),
                Map.of());
    }

    /** When it died, or null if it was put in the dead queue by hand. */
    @Nullable
    Instant time() {
        long micros = HexFormat.fromHexDigitsToLong(key, 0, 16);
        return micros <= 0 ? null : Instant.ofEpochMilli(micros / 1000);
    }

    DeadLetter toDeadLetter() {
        Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        headers.putAll(message.headers().asMap());
        headers.putAll(death);
        headers.remove(KEY);
        return new StoredDeadLetter(key, Headers.of(headers), message.body());
    }

    private static DeadLetterMessage ofBroker(QueueSpec queue, AmqpMessage stored, Map<?, ?> death) {
        Instant time = death.get("time") instanceof Date date ? date.toInstant() : Instant.EPOCH;
        String routingKey =
                death.get("routing-keys") instanceof List<?> keys && !keys.isEmpty() ? String.valueOf(keys.get(0)) : "";
        String pattern = AmqpMessage.routedPattern(queue, Objects.toString(death.get("exchange"), ""), routingKey);
        String cause = String.valueOf(death.get("reason"));
        String reason = switch (cause) {
            case "delivery_limit" -> Reasons.CRASH_LOOP;
            case "rejected" -> Reasons.UNHANDLED;
            default -> cause;
        };
        Settlement.Dead dead = new Settlement.Dead(reason, "Dead-lettered by RabbitMQ: " + cause);
        return new DeadLetterMessage(
                key(time.toEpochMilli() * 1000, fingerprint(stored)),
                new AmqpMessage(stored.properties(), stored.body(), pattern),
                Wire.deathHeaders(dead, Wire.attempt(stored), time));
    }

    /** Identifies a letter that has no key. It ignores the broker's headers, which change with every listing. */
    private static long fingerprint(AmqpMessage message) {
        UUID body = UUID.nameUUIDFromBytes(message.body());
        UUID headers =
                UUID.nameUUIDFromBytes(message.headers().asMap().toString().getBytes(UTF_8));
        return body.getMostSignificantBits() ^ headers.getLeastSignificantBits();
    }

    private static String key(long micros, long distinction) {
        return HEX.toHexDigits(micros) + HEX.toHexDigits(distinction);
    }
}
