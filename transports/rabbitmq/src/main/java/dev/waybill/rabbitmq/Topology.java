package dev.waybill.rabbitmq;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.ShutdownSignalException;
import dev.waybill.MessagingException;
import dev.waybill.TransportUnavailableException;
import dev.waybill.spi.QueueSpec;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.stream.Stream;

/** Declares exchanges, queues and bindings. It uses the consuming connection, which no alarm blocks. */
final class Topology {
    /**
     * In effect no limit: the core ends crash loops itself, and each listing redelivers the dead letters. It must be
     * set, because 4.x defaults to 20 and 3.x does not read -1 as unlimited. It does not depend on max-attempts,
     * because a queue's arguments cannot change.
     */
    private static final int DELIVERY_LIMIT = Integer.MAX_VALUE;
    /** The longest time to live that the broker accepts: ten years. */
    private static final Duration MAX_TTL = Duration.ofDays(3650);

    /** What {@code retry-delay} and {@code max-retry-delay} give by default, for any number of attempts. */
    private static final List<Duration> USUAL_DELAYS =
            Stream.of(1, 2, 4, 8, 16, 30).map(Duration::ofSeconds).toList();

    private static final Duration REBIND_WAIT = Duration.ofMillis(500);

    private static final String MISMATCH_FIX = "RabbitMQ cannot change them: set max-length or dead-letter-retention"
            + " back, or empty and delete the queue, or set declare=false to use a work queue as it is";

    private final AmqpConnection connection;
    private final String exchange;
    private final String exchangeType;
    private final BackgroundTasks tasks;
    /** AMQP cannot list queues, so these are the wait queues that a retirement looks for. */
    private final Set<Duration> delays = new CopyOnWriteArraySet<>(USUAL_DELAYS);

    private final Map<String, List<String>> bindings;

    /** {@code bindings} has each bound queue's patterns, and a transport's successive connections share it. */
    Topology(
            AmqpConnection connection,
            RabbitSettings settings,
            BackgroundTasks tasks,
            Map<String, List<String>> bindings) {
        this.connection = connection;
        this.exchange = settings.exchange();
        this.exchangeType = settings.exchangeType();
        this.tasks = tasks;
        this.bindings = bindings;
    }

    static long ttl(Duration duration) {
        return Math.max(1, (duration.compareTo(MAX_TTL) > 0 ? MAX_TTL : duration).toMillis());
    }

    /**
     * Creates the exchange only if it is missing, so an existing one needs no configure permission and may have any
     * type.
     */
    void declareExchange() {
        try {
            run("exchange", exchange, channel -> channel.exchangeDeclarePassive(exchange));
        } catch (MessagingException missing) {
            if (AmqpErrors.replyCode(missing) != AMQP.NOT_FOUND) {
                throw missing;
            }
            try {
                run("exchange", exchange, channel -> channel.exchangeDeclare(exchange, exchangeType, true));
            } catch (MessagingException e) {
                // Report it as missing, which is retried: someone else may create it, or has just done so.
                int code = AmqpErrors.replyCode(e);
                throw code == AMQP.ACCESS_REFUSED || code == AMQP.PRECONDITION_FAILED ? missing : e;
            }
        }
    }

    void declare(QueueSpec queue) {
        String name = queue.name();
        if (!queue.request()) {
            declareDeadQueue(queue);
            delays.addAll(queue.retryDelays());
            queue.retryDelays().forEach(delay -> declareQueue(Names.waitQueue(queue, delay), deadLetteringTo(name)));
        }
        if (!queue.declare()) {
            run("queue", name, channel -> channel.queueDeclarePassive(name));
            return;
        }
        Map<String, Object> arguments = queue.request() ? quorum() : deadLetteringTo(Names.dead(queue));
        Integer maxLength = queue.limits().maxLength();
        if (maxLength != null) {
            arguments.put("x-max-length", maxLength);
        }
        declareQueue(name, arguments);
        declareExchange();
        if (queue.patterns().equals(bindings.get(name))) {
            // A bind waits for every node, so a frozen one would delay reading for a minute. This binding was made
            // before, so a short wait is enough.
            tasks.runAndWait(REBIND_WAIT, () -> bind(name, queue.patterns()));
        } else {
            bind(name, queue.patterns());
            bindings.put(name, queue.patterns());
        }
    }

    void declareDeadQueue(QueueSpec queue) {
        String name = Names.dead(queue);
        Map<String, Object> arguments = quorum();
        Duration retention = queue.limits().deadLetterRetention();
        if (retention != null) {
            arguments.put("x-message-ttl", ttl(retention));
        }
        declareQueue(name, arguments);
    }

    /** Restores the exchange and this transport's bindings. The broker tells no consumer when they are deleted. */
    void rebind() {
        declareExchange();
        bindings.forEach((queue, patterns) -> {
            try {
                bind(queue, patterns);
            } catch (MessagingException e) {
                // A deleted queue is declared again by its next source.
                if (AmqpErrors.replyCode(e) != AMQP.NOT_FOUND) {
                    throw e;
                }
            }
        });
    }

    long countReady(String queue) {
        return run("queue", queue, channel -> channel.messageCount(queue));
    }

    boolean hasBindings() {
        return !bindings.isEmpty();
    }

    void retire(String group, String pattern) {
        String work = Names.events(group, pattern);
        bindings.remove(work);
        Stream.concat(
                        Stream.of(work, Names.dead(group, pattern)),
                        delays.stream()
                                .map(delay -> Names.waitQueue(work, delay))
                                .filter(Names::fits))
                .forEach(name -> run("queue", name, channel -> channel.queueDelete(name)));
    }

    private void declareQueue(String name, Map<String, Object> arguments) {
        run("queue", name, channel -> channel.queueDeclare(name, true, false, false, arguments));
    }

    private void bind(String queue, List<String> patterns) {
        run("queue", queue, channel -> {
            for (String pattern : patterns) {
                channel.queueBind(queue, exchange, pattern);
            }
            return channel;
        });
    }

    private static Map<String, Object> quorum() {
        return new HashMap<>(
                Map.of("x-queue-type", "quorum", "x-delivery-limit", DELIVERY_LIMIT, "x-overflow", "reject-publish"));
    }

    private static Map<String, Object> deadLetteringTo(String queue) {
        Map<String, Object> arguments = quorum();
        arguments.put("x-dead-letter-exchange", "");
        arguments.put("x-dead-letter-routing-key", queue);
        arguments.put("x-dead-letter-strategy", "at-least-once");
        return arguments;
    }

    private <T> T run(String kind, String name, AmqpConnection.Commands<T> commands) {
        String subject = "RabbitMQ " + kind + " '" + name + "'";
        if (!Names.fits(name)) {
            throw new MessagingException(
                    subject + " has a name of more than 255 bytes. Shorten the group, pattern or address");
        }
        try {
            return connection.onTemporaryChannel(commands);
        } catch (IOException | ShutdownSignalException e) {
            String words = " (" + AmqpErrors.describe(e) + "). ";
            throw switch (AmqpErrors.replyCode(e)) {
                case AMQP.PRECONDITION_FAILED ->
                    new MessagingException(subject + " exists with other arguments" + words + MISMATCH_FIX, e);
                case AMQP.ACCESS_REFUSED ->
                    new MessagingException(
                            subject + " is closed to this user" + words
                                    + "Grant configure, write and read permission on it",
                            e);
                case AMQP.NOT_FOUND ->
                    new TransportUnavailableException(
                            subject + " is missing or out of reach" + words
                                    + "What Waybill may not declare must exist beforehand",
                            e);
                default -> AmqpErrors.unavailable("Cannot reach " + subject, e);
            };
        }
    }
}
