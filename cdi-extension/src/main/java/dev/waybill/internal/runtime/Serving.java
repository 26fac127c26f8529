package dev.waybill.internal.runtime;

import static java.util.Objects.requireNonNull;

import dev.waybill.internal.consume.ServedQueue;
import dev.waybill.internal.dispatch.Dispatch;
import dev.waybill.internal.dispatch.Dispatcher;
import dev.waybill.internal.dispatch.HeaderPropagation;
import dev.waybill.internal.dispatch.InboxTransaction;
import dev.waybill.internal.dispatch.Once;
import dev.waybill.internal.dispatch.Relay;
import dev.waybill.internal.dispatch.RollbackCheck;
import dev.waybill.internal.dispatch.Route;
import dev.waybill.internal.link.Link;
import dev.waybill.internal.plan.ClientPlan;
import dev.waybill.internal.plan.Plan;
import dev.waybill.internal.plan.QueuePlan;
import dev.waybill.internal.plan.TransportPlan;
import dev.waybill.internal.threads.Threads;
import dev.waybill.internal.time.Timekeeper;
import dev.waybill.internal.transaction.ManagedTransactions;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Gives each active queue what its messages go to: handlers, perhaps behind an inbox, or the outbox's relay. */
record Serving(
        Plan plan,
        Map<String, Link> links,
        Wiring wiring,
        Optional<Instrument> instrument,
        Threads threads,
        Timekeeper time) {
    ServedQueue serve(QueuePlan queue) {
        Link link = link(queue.activeTransport());
        Dispatch dispatch = queue.isOutbox()
                ? new Relay(queue, this::target, wiring.observers(), wiring.failures(), time)
                : handlers(queue, link);
        return new ServedQueue(
                queue,
                link,
                instrument.map(watching -> watching.around(queue, dispatch)).orElse(dispatch),
                threads,
                time);
    }

    private Dispatch handlers(QueuePlan queue, Link link) {
        List<Route> routes = queue.handlers().stream()
                .map(handler -> requireNonNull(wiring.routes().get(handler.contract())))
                .toList();
        Once once = inbox(queue);
        if (!queue.spec().request() && routes.stream().anyMatch(Route::mayBeTransactional)) {
            once = new RollbackCheck(once, wiring.transactions());
        }
        Dispatch dispatch = new Dispatcher(
                queue, routes, wiring.scopes(), wiring.observers(), wiring.failures(), link::send, once, time);
        return plan.propagatedHeaders().isEmpty()
                ? dispatch
                : new HeaderPropagation(plan.propagatedHeaders(), dispatch);
    }

    private Once inbox(QueuePlan queue) {
        TransportPlan inbox = queue.policy().inbox();
        if (inbox != null) {
            return new InboxTransaction(
                    queue.spec().group(), queue.policy().inboxRetention(), link(inbox), wiring.transactions());
        }
        if (!queue.policy().transactional()) {
            return Once.UNCHECKED;
        }
        // On memory no id is recorded, but a test should still see its handler's transaction.
        return (messages, handler) -> {
            ManagedTransactions managed = wiring.transactions().managed();
            if (managed.available()) {
                managed.run(() -> handler.handle(messages));
            } else {
                handler.handle(messages);
            }
        };
    }

    private Relay.@Nullable Target target(String pattern) {
        ClientPlan client = plan.clients().get(pattern);
        return client == null || client.transport() == null ? null : new Relay.Target(client, link(client.transport()));
    }

    private Link link(TransportPlan transport) {
        return requireNonNull(links.get(transport.name()));
    }
}
