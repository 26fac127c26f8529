package dev.waybill.internal.runtime;

import static java.util.Objects.requireNonNull;

import dev.waybill.internal.connection.ReconnectingTransport;
import dev.waybill.internal.consume.ActiveQueue;
import dev.waybill.internal.consume.RunCounts;
import dev.waybill.internal.contract.Names;
import dev.waybill.internal.dispatch.CircuitBreaker;
import dev.waybill.internal.dispatch.Deduplicator;
import dev.waybill.internal.dispatch.Dispatcher;
import dev.waybill.internal.dispatch.HandlerDispatcher;
import dev.waybill.internal.dispatch.HeaderPropagation;
import dev.waybill.internal.dispatch.InboxTransaction;
import dev.waybill.internal.dispatch.OutboxRelay;
import dev.waybill.internal.dispatch.PayloadCheck;
import dev.waybill.internal.dispatch.RollbackCheck;
import dev.waybill.internal.dispatch.Route;
import dev.waybill.internal.plan.BusPlan;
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
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Gives each active queue what its messages go to: handlers, perhaps behind an inbox, or the outbox's relay. */
record QueueAssembler(
        Plan plan,
        Map<String, ReconnectingTransport> connections,
        Wiring wiring,
        Optional<Instrumentation> instrumentation,
        Threads threads,
        Timekeeper time) {
    ActiveQueue serve(QueuePlan queue) {
        ReconnectingTransport connection = connection(queue.activeTransport());
        CircuitBreaker breaker = new CircuitBreaker(queue, time);
        Dispatcher dispatch = queue.isOutbox()
                ? new OutboxRelay(queue, this::target, wiring.observers(), wiring.failures(), time)
                : handlers(queue, connection, breaker);
        return activate(
                queue,
                instrumentation.map(present -> present.around(queue, dispatch)).orElse(dispatch),
                breaker);
    }

    ActiveQueue activate(QueuePlan queue, Dispatcher dispatcher, CircuitBreaker breaker) {
        return new ActiveQueue(
                queue,
                connection(queue.activeTransport()),
                dispatcher,
                breaker,
                wiring.observers(),
                new AtomicBoolean(),
                new RunCounts(),
                threads,
                time);
    }

    PayloadCheck payloadCheck(QueuePlan queue) {
        return new PayloadCheck(queue, routes(queue), wiring.scopes());
    }

    private List<Route> routes(QueuePlan queue) {
        return queue.handlers().stream()
                .map(handler -> requireNonNull(wiring.routes().apply(handler)))
                .toList();
    }

    private Dispatcher handlers(QueuePlan queue, ReconnectingTransport connection, CircuitBreaker breaker) {
        List<Route> routes = routes(queue);
        Deduplicator deduplicator = inbox(queue);
        if (!queue.spec().request() && routes.stream().anyMatch(Route::mayBeTransactional)) {
            deduplicator = new RollbackCheck(deduplicator, wiring.transactions());
        }
        Dispatcher dispatch = new HandlerDispatcher(
                queue,
                routes,
                wiring.scopes(),
                wiring.observers(),
                wiring.failures(),
                connection,
                deduplicator,
                breaker,
                time);
        return plan.propagatedHeaders().isEmpty()
                ? dispatch
                : new HeaderPropagation(plan.propagatedHeaders(), dispatch);
    }

    private Deduplicator inbox(QueuePlan queue) {
        TransportPlan inbox = queue.policy().inbox();
        if (inbox != null) {
            return new InboxTransaction(
                    queue.spec().group(), queue.policy().inboxRetention(), connection(inbox), wiring.transactions());
        }
        if (!queue.policy().transactional()) {
            return Deduplicator.UNCHECKED;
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

    private OutboxRelay.@Nullable Target target(String pattern, @Nullable String named) {
        String topic = named != null ? named : plan.topics().get(pattern);
        ClientPlan client = plan.clients().get(pattern);
        BusPlan bus = plan.bus();
        if (client == null
                && bus != null
                && bus.injected()
                && Names.checkPattern(pattern).isEmpty()) {
            client = bus.of(pattern, topic);
        }
        return client == null || client.transport() == null
                ? null
                : new OutboxRelay.Target(client.renamed(pattern, topic), connection(client.transport()));
    }

    private ReconnectingTransport connection(TransportPlan transport) {
        return requireNonNull(connections.get(transport.name()));
    }
}
