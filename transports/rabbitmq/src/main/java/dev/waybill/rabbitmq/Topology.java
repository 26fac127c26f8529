package dev.waybill.rabbitmq;

import com.rabbitmq.client.AMQP;
import dev.waybill.MessagingException;
import dev.waybill.spi.QueueSpec;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.stream.Stream;

/**
 * Declares and deletes queues. It uses the consuming connection, which no alarm blocks. A queue that holds events is on
 * the broker's disk before it is bound or gets a copy, so no publisher's confirm comes sooner.
 */
final class Topology {
    /**
     * In effect no limit: the core ends crash loops itself, and each listing redelivers the dead letters. It must be
     * set, because 4.x defaults to 20 and 3.x does not read -1 as unlimited. It does not depend on max-attempts,
     * because a queue's arguments cannot change.
     */
    private static final int DELIVERY_LIMIT = Integer.MAX_VALUE;
    /** How long 4.3 keeps the events of a consumer whose node is gone: a minute by default, and no time before 4.3. */
    private static final String DISCONNECTED_TIMEOUT = "x-consumer-disconnected-timeout";

    private static final int DISCONNECTED_MILLIS = 3000;
    /** The longest time to live that the broker accepts: ten years. */
    private static final Duration MAX_TTL = Duration.ofDays(3650);

    /** What {@code retry-delay} and {@code max-retry-delay} give by default, for any number of attempts. */
    private static final List<Duration> USUAL_DELAYS =
            Stream.of(1, 2, 4, 8, 16, 30).map(Duration::ofSeconds).toList();

    private final TopologyCommands commands;
    private final DeclarationFlush flush;
    private final BrokerVersion version;
    private final Bindings bindings;
    private final Declarations declarations;
    /** AMQP cannot list queues, so these are the wait queues that a retirement looks for. */
    private final Set<Duration> delays = new CopyOnWriteArraySet<>(USUAL_DELAYS);

    Topology(AmqpConnection connection, Bindings bindings, Declarations declarations, BackgroundTasks tasks) {
        this.commands = new TopologyCommands(connection);
        this.flush = new DeclarationFlush(commands, tasks);
        this.version = connection.version();
        this.bindings = bindings;
        this.declarations = declarations;
    }

    static long ttl(Duration duration) {
        return Math.max(1, (duration.compareTo(MAX_TTL) > 0 ? MAX_TTL : duration).toMillis());
    }

    /** Wait queues are left until a retry needs them. */
    void declare(QueueSpec queue) {
        String name = queue.name();
        delays.addAll(queue.retryDelays());
        queue.retryDelays().forEach(delay -> TopologyCommands.checkName("queue", Names.waitQueue(queue, delay)));
        if (!queue.declare()) {
            if (!queue.request()) {
                declareDeadQueue(queue);
            }
            commands.onQueue(name, channel -> channel.queueDeclarePassive(name));
            return;
        }
        if (queue.request()) {
            declareQueue(name, bounded(quorum(), queue));
        } else {
            String dead = Names.dead(queue);
            declareDurably(queue, List.of(dead, name), () -> {
                declareQueue(dead, deadArguments(queue));
                declareEventQueue(name, bounded(deadLetteringTo(dead), queue));
            });
        }
        bindings.add(name, queue.patterns());
    }

    void declareDeadQueue(QueueSpec queue) {
        String name = Names.dead(queue);
        declareDurably(queue, List.of(name), () -> declareQueue(name, deadArguments(queue)));
    }

    void declareWaitQueue(QueueSpec queue, Duration delay) {
        String name = Names.waitQueue(queue, delay);
        declareDurably(queue, List.of(name), () -> declareQueue(name, deadLetteringTo(queue.name())));
    }

    long countReady(String queue) {
        return commands.onQueue(queue, channel -> channel.messageCount(queue));
    }

    void retire(String group, String pattern) {
        String work = Names.events(group, pattern);
        bindings.remove(work);
        String marker = Names.ownership(work);
        Stream.concat(
                        Stream.of(work, Names.dead(group, pattern)),
                        Stream.concat(delays.stream(), DelayLadder.RUNGS.stream())
                                .map(delay -> Names.waitQueue(work, delay))
                                .filter(Names::fits))
                .forEach(name -> commands.onQueue(name, channel -> channel.queueDelete(name)));
        commands.deleteExchangeIfAllowed(marker);
    }

    /** A single node that is killed before the flush restarts the queue without a leader. Once bound, it would block all sends. */
    void declareListener(QueueSpec queue, String name, Duration expiry) {
        Map<String, Object> arguments = quorum();
        arguments.put("x-expires", expiry.toMillis());
        commands.onQueue(name, channel -> channel.queueDeclare(name, true, false, false, arguments));
        flush.run(queue);
    }

    boolean exists(QueueSpec queue) {
        return commands.find(queue.name()) != null;
    }

    /** How long the broker keeps the events of a consumer on a lost node, unless a policy shortens that. */
    Duration disconnectedTimeout(QueueSpec queue) {
        if (!version.isAtLeast(4, 3)) {
            return Duration.ZERO;
        }
        return queue.declare() && !declarations.withoutTimeout().contains(queue.name())
                ? Duration.ofMillis(DISCONNECTED_MILLIS)
                : Duration.ofMinutes(1);
    }

    /**
     * Even queues that exist are flushed once, since another process may have made them a moment ago. A consumer shows
     * that it has finished.
     */
    private void declareDurably(QueueSpec owner, List<String> names, Runnable declaration) {
        Set<String> onDisk = declarations.onDisk();
        List<AMQP.Queue.DeclareOk> found = new ArrayList<>();
        for (String name : names) {
            AMQP.Queue.DeclareOk counts = commands.find(name);
            if (counts == null) {
                onDisk.remove(name);
            } else {
                found.add(counts);
            }
        }
        declaration.run();
        boolean inUse = found.size() == names.size() && found.stream().anyMatch(each -> each.getConsumerCount() > 0);
        if (!inUse && !onDisk.containsAll(names)) {
            flush.run(owner);
        }
        onDisk.addAll(names);
    }

    /** An existing queue is taken with or without the timeout, since its arguments cannot change. */
    private void declareEventQueue(String name, Map<String, Object> plain) {
        if (!version.isAtLeast(4, 3)) {
            declareQueue(name, plain);
            return;
        }
        Map<String, Object> timed = new HashMap<>(plain);
        timed.put(DISCONNECTED_TIMEOUT, DISCONNECTED_MILLIS);
        Set<String> without = declarations.withoutTimeout();
        boolean lacksIt = without.contains(name) && commands.find(name) != null;
        try {
            declareQueue(name, lacksIt ? plain : timed);
        } catch (MessagingException e) {
            if (!AmqpErrors.describe(e).contains(DISCONNECTED_TIMEOUT)) {
                throw e;
            }
            lacksIt = !lacksIt;
            declareQueue(name, lacksIt ? plain : timed);
        }
        if (lacksIt) {
            without.add(name);
        } else {
            without.remove(name);
        }
    }

    private void declareQueue(String name, Map<String, Object> arguments) {
        commands.onQueue(name, channel -> channel.queueDeclare(name, true, false, false, arguments));
    }

    static Map<String, Object> quorum() {
        return new HashMap<>(
                Map.of("x-queue-type", "quorum", "x-delivery-limit", DELIVERY_LIMIT, "x-overflow", "reject-publish"));
    }

    private static Map<String, Object> bounded(Map<String, Object> arguments, QueueSpec queue) {
        Integer maxLength = queue.limits().maxLength();
        if (maxLength != null) {
            arguments.put("x-max-length", maxLength);
        }
        return arguments;
    }

    private static Map<String, Object> deadArguments(QueueSpec queue) {
        Map<String, Object> arguments = quorum();
        Duration retention = queue.limits().deadLetterRetention();
        if (retention != null) {
            arguments.put("x-message-ttl", ttl(retention));
        }
        return arguments;
    }

    private static Map<String, Object> deadLetteringTo(String queue) {
        Map<String, Object> arguments = quorum();
        arguments.put("x-dead-letter-exchange", "");
        arguments.put("x-dead-letter-routing-key", queue);
        arguments.put("x-dead-letter-strategy", "at-least-once");
        return arguments;
    }
}
