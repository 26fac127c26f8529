package dev.waybill.rabbitmq;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.waybill.spi.QueueSpec;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** What things are called on the broker. Helper names hold a colon, which no group or pattern can. */
final class Names {
    static final String DIRECT_REPLY_TO = "amq.rabbitmq.reply-to";
    /** What permissions and the management page call the exchange with no name. */
    static final String DEFAULT_EXCHANGE = "amq.default";

    private static final int MAX_BYTES = 255;
    private static final String REQUESTS = "waybill.";
    private static final String DEAD = ".dead";
    private static final String LOCK = ":lock";
    private static final String WAIT = ":wait:";

    private Names() {}

    static String events(String group, String pattern) {
        return group + "." + pattern;
    }

    /** The group leads even for an adopted queue, whose owner may have an {@code <address>.dead} already. */
    static String dead(QueueSpec queue) {
        return dead(queue.group(), requireNonNullElse(queue.address(), queue.pattern()));
    }

    static String dead(String group, String pattern) {
        return events(group, pattern) + DEAD;
    }

    /** Each work queue has its own: the broker stops emptying a wait queue once 32 of its retries cannot be delivered. */
    static String waitQueue(QueueSpec queue, Duration delay) {
        return waitQueue(queue.address() == null ? queue.name() : queue.group() + ":" + queue.address(), delay);
    }

    static String waitQueue(String stem, Duration delay) {
        return stem + WAIT + delay.toMillis();
    }

    /** The dead queue that this name would have beside it as a group's event queue, or null if it cannot be one. */
    static @Nullable String deadQueueOf(String queue) {
        return queue.startsWith("amq.") || !queue.contains(".") || !fits(queue + DEAD) ? null : queue + DEAD;
    }

    static String lock(String deadQueue) {
        return deadQueue.substring(0, deadQueue.length() - DEAD.length()) + LOCK;
    }

    /** Whether the name alone shows a request, wait or dead queue. An event queue's looks like anybody's. */
    static boolean isReserved(String queue) {
        return queue.startsWith(REQUESTS) || queue.endsWith(DEAD) || queue.contains(WAIT);
    }

    /** Whether AMQP can carry the text as a name or a property. */
    static boolean fits(String text) {
        return text.length() <= MAX_BYTES / 3 || text.getBytes(UTF_8).length <= MAX_BYTES;
    }

    /** Bytes that were not UTF-8 grow when they are decoded, so what arrived in a property may not fit one again. */
    static @Nullable String truncate(@Nullable String text) {
        if (text == null || fits(text)) {
            return text;
        }
        // Half a character would come back changed in a return, which would then be missed.
        int end = MAX_BYTES / 3;
        return text.substring(0, Character.isHighSurrogate(text.charAt(end - 1)) ? end - 1 : end);
    }
}
