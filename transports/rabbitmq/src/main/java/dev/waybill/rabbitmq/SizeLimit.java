package dev.waybill.rabbitmq;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.ShutdownSignalException;
import dev.waybill.InvalidMessageException;
import java.io.IOException;

/**
 * Learns the broker's {@code max_message_size}, which it does not announce. It answers a larger body by closing the
 * channel, which would fail every message in flight; so a body of a size not yet seen is first tried on a spare channel.
 */
final class SizeLimit {
    private static final int ASSUMED_SAFE = 64 * 1024;

    private final AmqpConnection connection;
    private int largestAccepted = ASSUMED_SAFE;
    private int smallestRefused = Integer.MAX_VALUE;
    private String refusal = "";

    SizeLimit(AmqpConnection connection) {
        this.connection = connection;
    }

    /** Throws {@link InvalidMessageException} if the broker can never take the body. */
    void check(byte[] body) {
        if (!admits(body)) {
            throw new InvalidMessageException("A body of " + body.length + " bytes is more than RabbitMQ takes ("
                    + refusal + "). Send less, or raise the broker's max_message_size");
        }
    }

    boolean admits(byte[] body) {
        if (body.length > largestAccepted && body.length < smallestRefused) {
            probe(body);
        }
        return body.length < smallestRefused;
    }

    private void probe(byte[] body) {
        try {
            connection.onTemporaryChannel(channel -> {
                // No queue has the empty name, so the broker checks the message and drops it.
                channel.basicPublish("", "", null, body);
                // Any command with an answer shows whether the channel survived.
                return channel.confirmSelect();
            });
            largestAccepted = body.length;
        } catch (IOException | ShutdownSignalException e) {
            switch (AmqpErrors.replyCode(e)) {
                case AMQP.PRECONDITION_FAILED -> {
                    smallestRefused = body.length;
                    refusal = AmqpErrors.describe(e);
                }
                // Without write permission on the default exchange, the limit cannot be probed.
                case AMQP.ACCESS_REFUSED -> largestAccepted = Integer.MAX_VALUE;
                default -> throw AmqpErrors.unavailable("The message was not sent to RabbitMQ", e);
            }
        }
    }
}
