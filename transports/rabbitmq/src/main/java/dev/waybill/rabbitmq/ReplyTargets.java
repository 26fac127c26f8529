package dev.waybill.rabbitmq;

import com.rabbitmq.client.AMQP;
import dev.waybill.spi.ThrottledLog;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Refuses a {@code reply_to} that names one of Waybill's queues, so that a caller cannot publish with this service's
 * rights.
 */
final class ReplyTargets {
    private static final int MAX_REMEMBERED = 4096;
    private static final System.Logger LOG = System.getLogger(ReplyTargets.class.getName());
    /** After this, a permission that has been granted meanwhile takes effect. */
    private static final Duration REFUSAL_LASTS = Duration.ofSeconds(10);

    private final AmqpConnection connection;
    private final Set<String> excluded = ConcurrentHashMap.newKeySet();
    private final Map<String, Boolean> existing = new ConcurrentHashMap<>();
    private final Map<String, Long> refusedAt = new ConcurrentHashMap<>();
    private final ThrottledLog refusals = new ThrottledLog(LOG);

    ReplyTargets(AmqpConnection connection) {
        this.connection = connection;
    }

    void exclude(String workQueue) {
        excluded.add(workQueue);
    }

    /** Another group's event queue is recognised by its dead queue, which needs a lookup on the broker. */
    boolean allows(String queue) throws IOException {
        if (queue.isEmpty() || !Names.fits(queue) || Names.isReserved(queue) || excluded.contains(queue)) {
            return false;
        }
        String dead = Names.deadQueueOf(queue);
        return dead == null || !mayExist(dead);
    }

    /** Current brokers refuse to say whether a queue exists to a user who has no permission on its name. */
    private boolean mayExist(String queue) throws IOException {
        Boolean known = existing.get(queue);
        if (known != null) {
            return known;
        }
        Long refused = refusedAt.get(queue);
        if (refused != null && System.nanoTime() - refused < REFUSAL_LASTS.toNanos()) {
            return true;
        }
        try {
            connection.onTemporaryChannel(channel -> channel.queueDeclarePassive(queue));
            remember(existing, queue, true);
            return true;
        } catch (IOException e) {
            switch (AmqpErrors.replyCode(e)) {
                // No dead queue is exclusive.
                case AMQP.NOT_FOUND, AMQP.RESOURCE_LOCKED -> {
                    remember(existing, queue, false);
                    return false;
                }
                case AMQP.ACCESS_REFUSED -> {
                    remember(refusedAt, queue, System.nanoTime());
                    refusals.warn(() -> "A request gets no reply, because its reply_to may be another group's event"
                            + " queue, and this user may not look for the dead queue '"
                            + queue.replaceAll("\\p{C}", "?")
                            + "' that would show it. Grant read permission on that name, or have the caller use "
                            + Names.DIRECT_REPLY_TO + " or a name without a dot");
                    return true;
                }
                default -> throw e;
            }
        }
    }

    private static <T> void remember(Map<String, T> answers, String queue, T answer) {
        if (answers.size() >= MAX_REMEMBERED) {
            answers.clear();
        }
        answers.put(queue, answer);
    }
}
