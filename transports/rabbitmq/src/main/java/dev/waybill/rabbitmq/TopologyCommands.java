package dev.waybill.rabbitmq;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.ShutdownSignalException;
import dev.waybill.MessagingException;
import dev.waybill.TransportUnavailableException;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Runs commands on a queue or an exchange, and explains the broker's refusals. */
final class TopologyCommands {
    private static final String MISMATCH_FIX = "RabbitMQ cannot change them: set max-length or dead-letter-retention"
            + " back, or empty and delete the queue, or set declare=false to use a work queue as it is";
    private static final String LIMIT_FIX = "Raise the virtual host's max-queues or the cluster_queue_limit, or retire"
            + " queues that no group reads. Each pattern needs an event queue, a dead queue, and one for each retry delay";

    private final AmqpConnection connection;

    TopologyCommands(AmqpConnection connection) {
        this.connection = connection;
    }

    static void checkName(String kind, String name) {
        if (!Names.fits(name)) {
            throw new MessagingException(
                    subject(kind, name) + " has a name of more than 255 bytes. Shorten the group, pattern or address");
        }
    }

    <T> T onQueue(String name, AmqpConnection.Commands<T> commands) {
        return run("queue", name, commands);
    }

    <T> T onExchange(String name, AmqpConnection.Commands<T> commands) {
        return run("exchange", name, commands);
    }

    /** The queue's counts, or null if it is missing. It writes nothing, and does not count as a use of the queue. */
    AMQP.Queue.@Nullable DeclareOk find(String queue) {
        try {
            return onQueue(queue, channel -> channel.queueDeclarePassive(queue));
        } catch (MessagingException e) {
            if (AmqpErrors.replyCode(e) == AMQP.NOT_FOUND) {
                return null;
            }
            throw e;
        }
    }

    boolean hasExchange(String exchange) {
        try {
            onExchange(exchange, channel -> channel.exchangeDeclarePassive(exchange));
            return true;
        } catch (MessagingException e) {
            if (AmqpErrors.replyCode(e) == AMQP.NOT_FOUND) {
                return false;
            }
            throw e;
        }
    }

    void deleteExchangeIfAllowed(String exchange) {
        try {
            onExchange(exchange, channel -> channel.exchangeDelete(exchange));
        } catch (TransportUnavailableException e) {
            throw e;
        } catch (MessagingException ignored) {
            // A user who may not delete it could not make it either.
        }
    }

    private <T> T run(String kind, String name, AmqpConnection.Commands<T> commands) {
        checkName(kind, name);
        try {
            return connection.onTemporaryChannel(commands);
        } catch (IOException | ShutdownSignalException e) {
            String subject = subject(kind, name);
            String words = " (" + AmqpErrors.describe(e) + "). ";
            throw switch (AmqpErrors.replyCode(e)) {
                // One code stands for both, so only the broker's words tell them apart.
                case AMQP.PRECONDITION_FAILED ->
                    new MessagingException(
                            words.contains("queue limit")
                                    ? subject + " would pass the broker's limit on queues" + words + LIMIT_FIX
                                    : subject + " exists with other arguments" + words + MISMATCH_FIX,
                            e);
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

    private static String subject(String kind, String name) {
        return "RabbitMQ " + kind + " '" + name + "'";
    }
}
