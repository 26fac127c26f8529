package dev.waybill.internal.client;

import dev.waybill.NoRouteException;
import dev.waybill.TransportUnavailableException;
import dev.waybill.internal.connection.ReconnectingTransport;
import dev.waybill.spi.Outgoing;
import dev.waybill.spi.WireMessage;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The requests that await a reply. One that is not here, such as a late one, is ignored. */
public final class PendingRequests implements ReconnectingTransport.Listener {
    private final Map<String, PendingCall> pending = new ConcurrentHashMap<>();

    /** How many requests await a reply. */
    public int size() {
        return pending.size();
    }

    void add(PendingCall request) {
        pending.put(request.id(), request);
    }

    void remove(PendingCall request) {
        if (request.kind() == Outgoing.Kind.REQUEST) {
            pending.remove(request.id());
        }
    }

    @Override
    public void reply(String correlationId, WireMessage reply) {
        PendingCall request = pending.get(correlationId);
        if (request != null) {
            request.answer(reply);
        }
    }

    @Override
    public void noResponder(String correlationId) {
        PendingCall request = pending.get(correlationId);
        if (request != null) {
            request.fail(new NoRouteException(request.pattern()));
        }
    }

    @Override
    public void lost(ReconnectingTransport connection) {
        for (PendingCall request : pending.values()) {
            if (request.wasSent() && request.connection().equals(connection)) {
                request.fail(new TransportUnavailableException(
                        "The " + connection.plan() + " lost its connection before the reply to '" + request.pattern()
                                + "' came, so the request may or may not have run"));
            }
        }
    }
}
