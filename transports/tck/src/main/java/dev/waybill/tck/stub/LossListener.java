package dev.waybill.tck.stub;

import dev.waybill.spi.Transport;
import dev.waybill.spi.WireMessage;
import java.util.concurrent.CompletableFuture;

/**
 * Listens to a transport that sends no requests.
 *
 * @param lost gets the cause of a lost connection, or an error if an answer comes
 */
public record LossListener(CompletableFuture<Throwable> lost) implements Transport.Listener {
    @Override
    public void reply(String correlationId, WireMessage reply) {
        lost.complete(new AssertionError("An unexpected reply"));
    }

    @Override
    public void noResponder(String correlationId) {
        lost.complete(new AssertionError("An unexpected notice"));
    }

    @Override
    public void lost(Throwable cause) {
        lost.complete(cause);
    }
}
