package dev.waybill.internal.connection;

import dev.waybill.MessagingException;
import dev.waybill.TransportUnavailableException;
import dev.waybill.spi.Failures;
import dev.waybill.spi.MonitoredTransport;
import dev.waybill.spi.Transport;
import dev.waybill.spi.WireMessage;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One attempt to be connected: a transport, and what it tells the core. */
final class ConnectionAttempt implements Transport.Listener {
    private static final Logger LOG = System.getLogger(ConnectionAttempt.class.getName());

    private final Transport transport;
    private final ReconnectingTransport.Listener listener;
    private final Consumer<ConnectionAttempt> onLost;
    private volatile @Nullable Throwable loss;

    ConnectionAttempt(
            Transport transport, ReconnectingTransport.Listener listener, Consumer<ConnectionAttempt> onLost) {
        this.transport = transport;
        this.listener = listener;
        this.onLost = onLost;
    }

    Transport transport() {
        return transport;
    }

    @Nullable
    Throwable loss() {
        return loss;
    }

    /** Reports a loss that the transport could not, or whose report was cut short. */
    void checkAlive() {
        if (loss != null) {
            onLost.accept(this);
        } else if (transport instanceof MonitoredTransport monitored && !monitored.isAlive()) {
            lost(new TransportUnavailableException("The connection, or a thread that it needs, has ended"));
        }
    }

    void send(OutgoingMessage message) {
        send(List.of(message));
    }

    void send(List<OutgoingMessage> batch) {
        try {
            if (!batch.isEmpty()) {
                batch.forEach(OutgoingMessage::markSent);
                transport.send(Collections.unmodifiableList(batch));
            }
        } catch (RuntimeException | Error e) {
            sendFailed(batch, e);
        }
    }

    /** True if the message is dealt with. */
    boolean trySend(OutgoingMessage message) {
        try {
            message.markSent();
            if (transport.trySend(message)) {
                return true;
            }
        } catch (RuntimeException | Error e) {
            sendFailed(List.of(message), e);
            return true;
        }
        message.markUnsent();
        return false;
    }

    /** Only a lack of memory or stack is thrown, since another try may then succeed. */
    void close(Duration grace) {
        try {
            transport.close(grace);
        } catch (RuntimeException | LinkageError e) {
            LOG.log(Level.WARNING, "A transport did not close cleanly: " + Failures.summary(e));
        }
    }

    private void sendFailed(List<OutgoingMessage> batch, Throwable cause) {
        try {
            MessagingException failure = new TransportUnavailableException(
                    "The connection failed while sending, so the broker may or may not have the message", cause);
            batch.forEach(message -> message.fail(failure));
        } finally {
            lost(cause);
        }
    }

    @Override
    public void reply(String correlationId, WireMessage reply) {
        listener.reply(correlationId, reply);
    }

    @Override
    public void noResponder(String correlationId) {
        listener.noResponder(correlationId);
    }

    @Override
    public void lost(Throwable cause) {
        if (loss == null) {
            loss = cause;
        }
        onLost.accept(this);
    }
}
