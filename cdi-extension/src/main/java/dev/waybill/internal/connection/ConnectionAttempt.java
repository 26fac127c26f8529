package dev.waybill.internal.connection;

import dev.waybill.MessagingException;
import dev.waybill.TransportUnavailableException;
import dev.waybill.spi.Failures;
import dev.waybill.spi.Outgoing;
import dev.waybill.spi.Transport;
import dev.waybill.spi.WireMessage;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.time.Duration;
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

    void send(List<Outgoing> batch) {
        try {
            transport.send(batch);
        } catch (RuntimeException | Error e) {
            broke(batch, e);
        }
    }

    /** True if the message is dealt with. */
    boolean trySend(OutgoingMessage envelope) {
        envelope.markSent();
        try {
            if (transport.trySend(envelope)) {
                return true;
            }
        } catch (RuntimeException | Error e) {
            broke(List.of(envelope), e);
            return true;
        }
        envelope.markUnsent();
        return false;
    }

    private void broke(List<Outgoing> batch, Throwable e) {
        MessagingException failure = new TransportUnavailableException(
                "The connection failed while sending, so the broker may or may not have the message", e);
        batch.forEach(message -> message.fail(failure));
        lost(e);
    }

    void close(Duration grace) {
        try {
            transport.close(grace);
        } catch (RuntimeException | Error e) {
            LOG.log(Level.WARNING, "A transport did not close cleanly: " + Failures.summary(e));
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
