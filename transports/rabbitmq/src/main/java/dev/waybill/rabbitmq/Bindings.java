package dev.waybill.rabbitmq;

import com.rabbitmq.client.AMQP;
import dev.waybill.MessagingException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Makes the exchange and its bindings, and restores them, since the broker tells no consumer when they are deleted.
 *
 * <p>AMQP cannot read a binding, and from 4.0 each repeated bind can be a write to the cluster's Raft log. So there a
 * queue gets a marker: an auto-delete exchange that is bound to the main one, and thus goes when that does. Reading it
 * is free. A binding that was removed on its own is found by binding one queue again in each round.
 */
final class Bindings {
    private static final Duration REBIND_WAIT = Duration.ofMillis(500);

    private final TopologyCommands commands;
    private final String exchange;
    private final String exchangeType;
    private final BackgroundTasks tasks;
    private final Map<String, List<String>> patterns;
    private final boolean usesMarkers;
    private final Set<String> marked = ConcurrentHashMap.newKeySet();
    private final AtomicInteger rounds = new AtomicInteger();

    Bindings(AmqpConnection connection, RabbitSettings settings, BackgroundTasks tasks, Declarations declarations) {
        this.commands = new TopologyCommands(connection);
        this.exchange = settings.exchange();
        this.exchangeType = settings.exchangeType();
        this.tasks = tasks;
        this.patterns = declarations.bindings();
        this.usesMarkers = connection.version().isAtLeast(4, 0);
    }

    /**
     * Creates the exchange only if it is missing, so an existing one needs no configure permission and may have any
     * type.
     */
    void declareExchange() {
        try {
            commands.onExchange(exchange, channel -> channel.exchangeDeclarePassive(exchange));
        } catch (MessagingException missing) {
            if (AmqpErrors.replyCode(missing) != AMQP.NOT_FOUND) {
                throw missing;
            }
            try {
                commands.onExchange(exchange, channel -> channel.exchangeDeclare(exchange, exchangeType, true));
            } catch (MessagingException e) {
                // Report it as missing, which is retried: someone else may create it, or has just done so.
                int code = AmqpErrors.replyCode(e);
                throw code == AMQP.ACCESS_REFUSED || code == AMQP.PRECONDITION_FAILED ? missing : e;
            }
        }
    }

    void add(String queue, List<String> keys) {
        declareExchange();
        if (keys.equals(patterns.get(queue))) {
            // A bind waits for every node, so a frozen one would delay reading for a minute. This binding was made
            // before, so a short wait is enough.
            tasks.runAndWait(REBIND_WAIT, () -> markAndBind(queue, keys));
        } else {
            markAndBind(queue, keys);
            patterns.put(queue, keys);
        }
    }

    void remove(String queue) {
        patterns.remove(queue);
        marked.remove(queue);
        if (usesMarkers) {
            deleteMarker(queue);
        }
    }

    boolean isEmpty() {
        return patterns.isEmpty();
    }

    /** Changes nothing, but needs a majority of the cluster. */
    void repeatOne(AmqpConnection through) {
        patterns.entrySet().stream()
                .findFirst()
                .ifPresent(bound -> new TopologyCommands(through)
                        .onQueue(
                                bound.getKey(),
                                channel -> channel.queueBind(
                                        bound.getKey(),
                                        exchange,
                                        bound.getValue().get(0))));
    }

    /** One round of restoring the exchange and the bindings. */
    void restore() {
        declareExchange();
        int turn = Math.floorMod(rounds.getAndIncrement(), Math.max(1, patterns.size()));
        for (Map.Entry<String, List<String>> binding : patterns.entrySet()) {
            String queue = binding.getKey();
            boolean due = turn-- == 0 || !marked.contains(queue);
            try {
                if (marked.contains(queue) && !hasMarker(queue)) {
                    // A retired queue must not get its marker back.
                    if (commands.find(queue) != null) {
                        markAndBind(queue, binding.getValue());
                    }
                } else if (due) {
                    bind(queue, binding.getValue());
                }
            } catch (MessagingException e) {
                // A deleted queue is declared again by its next source.
                if (AmqpErrors.replyCode(e) != AMQP.NOT_FOUND) {
                    throw e;
                }
            }
        }
    }

    /** The marker comes first, so that it does not outlive a binding to an exchange that is deleted in between. */
    private void markAndBind(String queue, List<String> keys) {
        marked.remove(queue);
        boolean hasMarker = usesMarkers && mark(queue);
        bind(queue, keys);
        if (hasMarker) {
            marked.add(queue);
        }
    }

    /** False if the user may not have the marker. The queue is then bound again in every round. */
    private boolean mark(String queue) {
        String marker = Names.marker(queue);
        try {
            commands.onExchange(marker, channel -> {
                channel.exchangeDeclare(marker, "fanout", true, true, true, null);
                return channel.exchangeBind(exchange, marker, "");
            });
            return true;
        } catch (MessagingException e) {
            // A marker that is not bound would stay for ever.
            deleteMarker(queue);
            return false;
        }
    }

    private boolean hasMarker(String queue) {
        String marker = Names.marker(queue);
        try {
            commands.onExchange(marker, channel -> channel.exchangeDeclarePassive(marker));
            return true;
        } catch (MessagingException missing) {
            return false;
        }
    }

    private void deleteMarker(String queue) {
        commands.deleteExchangeIfAllowed(Names.marker(queue));
    }

    void bind(String queue, List<String> keys) {
        commands.onQueue(queue, channel -> {
            for (String key : keys) {
                channel.queueBind(queue, exchange, key);
            }
            return channel;
        });
    }
}
