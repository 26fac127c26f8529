package dev.waybill.rabbitmq;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.ShutdownSignalException;
import dev.waybill.MessagingException;
import dev.waybill.TransportUnavailableException;
import dev.waybill.spi.Failures;
import org.jspecify.annotations.Nullable;

/** Turns the client's exceptions into Waybill's. */
final class AmqpErrors {
    private AmqpErrors() {}

    static TransportUnavailableException unavailable(String what, Throwable cause) {
        return new TransportUnavailableException(what + ": " + describe(cause), cause);
    }

    /** Keeps the thread's interrupt. */
    static MessagingException interrupted(String during, InterruptedException cause) {
        Thread.currentThread().interrupt();
        return new MessagingException("Interrupted while " + during, cause);
    }

    /** The code with which the broker closed the channel or connection, or 0 if it did not. */
    static int replyCode(Throwable failure) {
        Object reason = reason(failure);
        if (reason instanceof AMQP.Channel.Close close) {
            return close.getReplyCode();
        }
        return reason instanceof AMQP.Connection.Close close ? close.getReplyCode() : 0;
    }

    /** The broker's own words, or else the deepest cause, since the client's wrappers have no message. */
    static String describe(Throwable failure) {
        Object reason = reason(failure);
        if (reason instanceof AMQP.Channel.Close close) {
            return close.getReplyCode() == AMQP.REPLY_SUCCESS ? "the channel is closed" : close.getReplyText();
        }
        if (reason instanceof AMQP.Connection.Close close) {
            return close.getReplyCode() == AMQP.REPLY_SUCCESS ? "the connection is closed" : close.getReplyText();
        }
        return Failures.root(failure).toString();
    }

    private static @Nullable Object reason(Throwable failure) {
        return Failures.find(failure, ShutdownSignalException.class)
                .map(ShutdownSignalException::getReason)
                .orElse(null);
    }
}
