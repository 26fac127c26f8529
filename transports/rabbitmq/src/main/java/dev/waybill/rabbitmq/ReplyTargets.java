package dev.waybill.rabbitmq;

import com.rabbitmq.client.AMQP;
import java.io.IOException;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Refuses a {@code reply_to} that names one of Waybill's queues, so that a caller cannot publish with this service's
 * rights.
 */
final class ReplyTargets {
    private static final int MAX_REMEMBERED = 4096;
    private static final Set<Integer> NOT_SEEN = Set.of(AMQP.NOT_FOUND, AMQP.ACCESS_REFUSED, AMQP.RESOURCE_LOCKED);

    private final AmqpConnection connection;
    private final Set<String> excluded = ConcurrentHashMap.newKeySet();
    private final Map<String, Boolean> existing = new ConcurrentHashMap<>();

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
        return dead == null || !exists(dead);
    }

    private boolean exists(String queue) throws IOException {
        Boolean known = existing.get(queue);
        if (known == null) {
            known = existsOnBroker(queue);
            if (existing.size() >= MAX_REMEMBERED) {
                existing.clear();
            }
            existing.put(queue, known);
        }
        return known;
    }

    private boolean existsOnBroker(String queue) throws IOException {
        try {
            connection.onTemporaryChannel(channel -> channel.queueDeclarePassive(queue));
            return true;
        } catch (IOException e) {
            if (NOT_SEEN.contains(AmqpErrors.replyCode(e))) {
                return false;
            }
            throw e;
        }
    }
}
