package dev.waybill.spi;

import dev.waybill.Settlement;
import dev.waybill.WithHeaders;
import java.time.Instant;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The header names that all transports share. Stored messages carry them, so they never change. */
public final class Wire {
    /** The sender's id for the message. */
    public static final String ID = "waybill-id";
    /** The pattern. A transport supplies it where the broker names it otherwise, as by an adopted queue's routing key. */
    public static final String PATTERN = "waybill-pattern";
    /** What an event is ordered by. */
    public static final String KEY = "waybill-key";
    /** When an event is due, in milliseconds since 1970. */
    public static final String NOT_BEFORE = "waybill-not-before";
    /** The topic of an event in an outbox. Never sent. */
    public static final String TOPIC = "waybill-topic";
    /** The contract's version. */
    public static final String VERSION = "waybill-version";
    /** The body's media type. */
    public static final String CONTENT_TYPE = "content-type";
    /** The compression or charset of the body. A transport supplies it where the broker has a field for it. */
    public static final String CONTENT_ENCODING = "content-encoding";
    /** The routing key or subject under which a message reached an adopted queue. Never sent; the core supplies it. */
    public static final String ROUTING_KEY = "waybill-routing-key";
    /** What a sender relates the message to. A transport supplies it where the broker has a field for it. */
    public static final String CORRELATION_ID = "waybill-correlation-id";
    /** How long a request's caller waits, in milliseconds from receipt. */
    public static final String TIMEOUT = "waybill-timeout";
    /** Marks an error reply, whose body is its message in UTF-8. */
    public static final String ERROR_CODE = "waybill-error-code";
    /** The attempt that a retry copy is for, or that a dead letter died on. */
    public static final String ATTEMPT = "waybill-attempt";
    /** When an event was first put off without using an attempt, in milliseconds since 1970. */
    public static final String POSTPONED_SINCE = "waybill-postponed-since";
    /** Marks a copy that only tests whether a full queue has room again. It is not run, since the event itself follows. */
    public static final String PROBE = "waybill-probe";

    /** Why a dead letter died. */
    public static final String REASON = "waybill-reason";
    /** What went wrong with a dead letter, in one line. */
    public static final String ERROR = "waybill-error";
    /** When a dead letter died, in milliseconds since 1970. */
    public static final String DEAD_AT = "waybill-dead-at";
    /** The exception that a dead letter died of, in several lines. A store leaves it out where it would not fit. */
    public static final String STACK_TRACE = "waybill-stack-trace";

    /** What a dead letter gains and a replay removes. */
    public static final Set<String> DEATH_HEADERS = Set.of(ATTEMPT, REASON, ERROR, DEAD_AT);

    private static final int MAX_ATTEMPT = 1_000_000_000;

    private Wire() {}

    /** The headers to add to a dead copy. */
    public static Map<String, String> deathHeaders(Settlement.Dead dead, int attempt, Instant time) {
        return Map.of(
                REASON, dead.reason(),
                ERROR, dead.error(),
                ATTEMPT, Integer.toString(attempt),
                DEAD_AT, Long.toString(time.toEpochMilli()));
    }

    /** Whether a header, named in lower case, describes one stored copy, and so is not passed on to the next. */
    public static boolean describesCopy(String name) {
        return DEATH_HEADERS.contains(name) || name.equals(POSTPONED_SINCE) || name.equals(STACK_TRACE);
    }

    /** The value of {@link #POSTPONED_SINCE}, or null if that is missing or no number. */
    public static @Nullable Instant postponedSince(WithHeaders message) {
        OptionalLong millis = number(message.header(POSTPONED_SINCE));
        return millis.isPresent() ? Instant.ofEpochMilli(millis.getAsLong()) : null;
    }

    /** The value of {@link #ATTEMPT}, or 1 if that is missing or makes no sense. */
    public static int attempt(WithHeaders message) {
        long attempt = number(message.header(ATTEMPT)).orElse(1);
        return attempt < 1 || attempt > MAX_ATTEMPT ? 1 : (int) attempt;
    }

    /** The characters of all names and values. */
    public static long size(Map<String, String> headers) {
        long size = 0;
        for (Map.Entry<String, String> header : headers.entrySet()) {
            size += header.getKey().length() + header.getValue().length();
        }
        return size;
    }

    /** An upper bound of the bytes that the headers take in UTF-8, with {@code overhead} more for each. */
    public static long encodedSizeBound(Map<String, String> headers, int overhead) {
        return 3 * size(headers) + (long) overhead * headers.size();
    }

    /** A header's value as a whole number, or empty if it is none. */
    public static OptionalLong number(@Nullable String value) {
        try {
            return value == null ? OptionalLong.empty() : OptionalLong.of(Long.parseLong(value.strip()));
        } catch (NumberFormatException e) {
            return OptionalLong.empty();
        }
    }
}
