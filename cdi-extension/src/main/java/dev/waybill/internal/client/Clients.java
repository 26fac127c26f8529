package dev.waybill.internal.client;

import static java.util.Objects.requireNonNull;

import dev.waybill.ClientFilter;
import dev.waybill.MessageBus;
import dev.waybill.internal.codec.Codecs;
import dev.waybill.internal.connection.ReconnectingTransport;
import dev.waybill.internal.contract.Operation;
import dev.waybill.internal.plan.ClientPlan;
import dev.waybill.internal.plan.Plan;
import dev.waybill.internal.plan.QueuePlan;
import dev.waybill.internal.plan.TransportPlan;
import dev.waybill.internal.time.Timekeeper;
import dev.waybill.internal.transaction.Transactions;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/** Holds the sending side of every client interface. */
public final class Clients {
    /**
     * What all clients share.
     *
     * @param completions where stages complete
     * @param background threads that have no transaction
     * @param onConfirm hears the pattern of each confirmed event, and must not block
     */
    public record Context(
            PendingRequests pendingRequests,
            List<ClientFilter> filters,
            boolean propagatesHeaders,
            Executor completions,
            Executor background,
            Consumer<String> onConfirm,
            Transactions transactions,
            BiFunction<Operation, TransportPlan, Optional<SendTracer>> tracers,
            Timekeeper time) {}

    private final Map<Class<?>, Map<Method, MethodInvoker>> methods = new HashMap<>();

    private final MessageBus bus;

    public Clients(
            List<ClientRoute> routes,
            Plan plan,
            Codecs codecs,
            Map<String, ReconnectingTransport> connections,
            Context context) {
        Function<ClientPlan, Optional<PatternSender>> make = client -> senderOf(client, connections, context);
        Map<String, PatternSender> senders = new HashMap<>();
        plan.clients()
                .forEach((pattern, client) -> make.apply(client).ifPresent(sender -> senders.put(pattern, sender)));
        bus = new Bus(plan, senders, make, codecs, context);
        for (ClientRoute route : routes) {
            Operation operation = route.method().operation();
            methods.computeIfAbsent(operation.owner(), type -> new HashMap<>())
                    .put(operation.method(), new MethodInvoker(route, senders.get(operation.pattern()), context));
        }
    }

    /** A proxy that finds its clients at each call, so that it can be injected before they exist. */
    public static <T> T proxy(Class<T> type, Supplier<Clients> clients) {
        return type.cast(
                Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, new ClientProxy(type, clients)));
    }

    public MessageBus bus() {
        return bus;
    }

    private static Optional<PatternSender> senderOf(
            ClientPlan plan, Map<String, ReconnectingTransport> connections, Context context) {
        QueuePlan outbox = plan.outbox();
        return Optional.ofNullable(plan.transport())
                .map(transport -> new PatternSender(
                        plan,
                        requireNonNull(connections.get(transport.name())),
                        outbox == null
                                ? null
                                : new OutboxWriter(
                                        outbox.spec(),
                                        requireNonNull(connections.get(
                                                outbox.activeTransport().name())),
                                        context),
                        context));
    }

    MethodInvoker of(Class<?> type, Method method) {
        return requireNonNull(requireNonNull(methods.get(type)).get(method));
    }
}
