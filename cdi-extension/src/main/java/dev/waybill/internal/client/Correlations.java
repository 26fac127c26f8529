package dev.waybill.internal.client;

import dev.waybill.NoRouteException;
import dev.waybill.TransportUnavailableException;
import dev.waybill.internal.link.Link;
import dev.waybill.spi.Outgoing;
import dev.waybill.spi.WireMessage;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The requests that await a reply. One that is not here, such as a late one, is ignored. */
public final class Correlations implements Link.Listener {
    private final Map<String, Call> pending = new ConcurrentHashMap<>();

    /** How many requests await a reply. */
    public int size() {
        return pending.size();
    }

    void add(Call request) {
        pending.put(request.id(), request);
    }

    void remove(Call request) {
        if (request.kind() == Outgoing.Kind.REQUEST) {
            pending.remove(request.id());
        }
    }

    @Override
    public void reply(String correlationId, WireMessage reply) {
        Call request = pending.get(correlationId);
        if (request != null) {
            request.answer(reply);
        }
    }

    @Override
    public void noResponder(String correlationId) {
        Call request = pending.get(correlationId);
        if (request != null) {
            request.fail(new NoRouteException(request.pattern()));
        }
    }

    @Override
    public void lost(Link link) {
        for (Call request : pending.values()) {
            if (request.wasSent() && request.link().equals(link)) {
                request.fail(new TransportUnavailableException(
                        "The " + link.plan() + " lost its connection before the reply to '" + request.pattern()
                                + "' came, so the request may or may not have run"));
            }
        }
    }
}
