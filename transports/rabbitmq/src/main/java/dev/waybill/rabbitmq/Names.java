package dev.waybill.rabbitmq;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.waybill.spi.QueueSpec;
import java.time.Duration;
import java.util.HexFormat;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** The names of queues on the broker. Those of wait and lock queues have a colon, which no group or pattern can. */
final class Names {
    static final String DIRECT_REPLY_TO = "amq.rabbitmq.reply-to";
    /** What permissions and the management page call the exchange with no name. */
    static final String DEFAULT_EXCHANGE = "amq.default";

    private static final int MAX_BYTES = 255;
    private static final String REQUESTS = "waybill.";
    private static final String DEAD = ".dead";
    private static final String LOCK = ":lock";
    private static final String WAIT = ":wait:";
    private static final String LIVE = ":live:";
    private static final String MARKER = ":bound";

    private Names() {}

    static String events(String group, String pattern) {
        return group + "." + pattern;
    }

    /**
     * The name starts with the group even for an adopted queue, whose owner may already have {@code <address>.dead}.
     */
    static String dead(QueueSpec queue) {
        return dead(queue.group(), requireNonNullElse(queue.address(), queue.pattern()));
    }

    static String dead(String group, String pattern) {
        return events(group, pattern) + DEAD;
    }

    /** Each work queue has its own: the broker stops emptying a wait queue once 32 of its retries cannot be delivered. */
    static String waitQueue(QueueSpec queue, Duration delay) {
        return waitQueue(stem(queue), delay);
    }

    /** A new name that the permissions for wait queues cover. No delay is written with a leading zero. */
    static String scratch(QueueSpec queue) {
        return stem(queue) + WAIT + "0" + ThreadLocalRandom.current().nextInt(1_000_000);
    }

    /** The lock of an ordered queue's owner. */
    static String owner(QueueSpec queue) {
        return stem(queue) + ":owner";
    }

    /** The exchange that exists from an ordered queue's first read until its owner's clean stop. */
    static String ownership(QueueSpec queue) {
        return ownership(stem(queue));
    }

    static String ownership(String stem) {
        return stem + ":owned";
    }

    /** A new name for one replica's copy of a broadcast. */
    static String listener(QueueSpec queue) {
        return stem(queue)
                + LIVE
                + HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextLong());
    }

    static String marker(String queue) {
        return queue + MARKER;
    }

    static String waitQueue(String stem, Duration delay) {
        return stem + WAIT + delay.toMillis();
    }

    /** The name of this queue's dead queue if it were an event queue, or null if it cannot be one. */
    static @Nullable String deadQueueOf(String queue) {
        return queue.startsWith("amq.") || !queue.contains(".") || !fits(queue + DEAD) ? null : queue + DEAD;
    }

    static String lock(String deadQueue) {
        return deadQueue.substring(0, deadQueue.length() - DEAD.length()) + LOCK;
    }

    /** Whether this is the name of a request, wait, listener's or dead queue. An event queue cannot be told by its name. */
    static boolean isReserved(String queue) {
        return queue.startsWith(REQUESTS) || queue.endsWith(DEAD) || queue.contains(WAIT) || queue.contains(LIVE);
    }

    /** Whether AMQP can carry the text as a name or a property. */
    static boolean fits(String text) {
        return text.length() <= MAX_BYTES / 3 || text.getBytes(UTF_8).length <= MAX_BYTES;
    }

    /** Shortens a received property to 255 bytes. Invalid UTF-8 grows when it is decoded, so it may no longer fit. */
    static @Nullable String truncate(@Nullable String text) {
        if (text == null || fits(text)) {
            return text;
        }
        // Half a surrogate pair would be changed by encoding, and a return of the message would then not match it.
        int end = MAX_BYTES / 3;
        return text.substring(0, Character.isHighSurrogate(text.charAt(end - 1)) ? end - 1 : end);
    }

    private static String stem(QueueSpec queue) {
        return queue.address() == null ? queue.name() : queue.group() + ":" + queue.address();
    }
}
