package dev.waybill.rabbitmq;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.Consumer;
import com.rabbitmq.client.ExceptionHandler;
import com.rabbitmq.client.TopologyRecoveryException;

/**
 * Ends the connection when one of the client's callbacks throws. Carrying on would be wrong: a later acknowledgement
 * would cover a delivery that was missed, and a confirm would hide a return that was missed.
 */
record CallbackFailureHandler(AmqpSocket socket) implements ExceptionHandler {
    @Override
    public void handleUnexpectedConnectionDriverException(Connection connection, Throwable cause) {
        socket.fail(cause);
    }

    @Override
    public void handleReturnListenerException(Channel channel, Throwable cause) {
        socket.fail(cause);
    }

    @Override
    public void handleConfirmListenerException(Channel channel, Throwable cause) {
        socket.fail(cause);
    }

    @Override
    public void handleBlockedListenerException(Connection connection, Throwable cause) {
        socket.fail(cause);
    }

    @Override
    public void handleConsumerException(
            Channel channel, Throwable cause, Consumer consumer, String tag, String method) {
        socket.fail(cause);
    }

    @Override
    public void handleConnectionRecoveryException(Connection connection, Throwable cause) {
        socket.fail(cause);
    }

    @Override
    public void handleChannelRecoveryException(Channel channel, Throwable cause) {
        socket.fail(cause);
    }

    @Override
    public void handleTopologyRecoveryException(
            Connection connection, Channel channel, TopologyRecoveryException cause) {
        socket.fail(cause);
    }
}
