package dev.waybill.internal.cdi;

import static java.util.Objects.requireNonNull;

import dev.waybill.ClientFilter;
import dev.waybill.JsonCustomizer;
import dev.waybill.PayloadCodec;
import dev.waybill.Undeliverable;
import dev.waybill.internal.client.ClientRoute;
import dev.waybill.internal.codec.Codecs;
import dev.waybill.internal.codec.JsonLibrary;
import dev.waybill.internal.config.Libraries;
import dev.waybill.internal.config.Settings;
import dev.waybill.internal.config.Values;
import dev.waybill.internal.contract.ClientMethod;
import dev.waybill.internal.contract.Contracts;
import dev.waybill.internal.contract.HandlerMethod;
import dev.waybill.internal.dispatch.DeliveryScope;
import dev.waybill.internal.dispatch.FailureLog;
import dev.waybill.internal.dispatch.Route;
import dev.waybill.internal.memory.MemoryTransportFactory;
import dev.waybill.internal.plan.Plan;
import dev.waybill.internal.plan.Planner;
import dev.waybill.internal.report.Problems;
import dev.waybill.internal.report.StackTraces;
import dev.waybill.internal.runtime.Engine;
import dev.waybill.internal.runtime.Participant;
import dev.waybill.internal.runtime.Wiring;
import dev.waybill.internal.server.WildFlyState;
import dev.waybill.internal.threads.Threads;
import dev.waybill.internal.time.SystemTimekeeper;
import dev.waybill.internal.time.Timekeeper;
import dev.waybill.internal.transaction.Jta;
import dev.waybill.internal.transaction.ManagedTransactions;
import dev.waybill.internal.transaction.Transactions;
import dev.waybill.spi.TransportFactory;
import java.lang.reflect.Type;
import java.time.Duration;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.eclipse.microprofile.config.ConfigProvider;
import org.jspecify.annotations.Nullable;

/** Checks an application and builds its engine, and owns what both need until it is closed. */
final class Deployment {
    private static final Duration THREAD_EXIT = Duration.ofSeconds(1);

    private final ClassLoader loader = Thread.currentThread().getContextClassLoader();
    private final Threads threads = new Threads(loader);
    private final SystemTimekeeper systemTime = new SystemTimekeeper(this::newTimerThread);
    private final Beans beans;
    private @Nullable Codecs codecs;
    private volatile @Nullable Engine engine;

    Deployment(Beans beans) {
        this.beans = beans;
    }

    /** Null if there are problems. */
    @Nullable
    Engine build(
            Discovery discovery,
            List<ClientBean<?>> clientBeans,
            Set<Type> observed,
            boolean nudged,
            Problems problems) {
        Timekeeper time = beans.instance(Timekeeper.class).orElse(systemTime);
        Supplier<DeliveryScope> scopes = new RequestScopes(beans.manager());
        List<HandlerDiscovery.Handler> found = discovery.handlers(beans.manager(), problems);
        Contracts contracts = discovery.contracts(found, problems);
        Settings settings = new Settings(ConfigProvider.getConfig(loader), problems);
        boolean messages =
                settings.root().get("log.exception-messages", Values::flag).orElse(true);
        FailureLog failures = new FailureLog(time, messages ? StackTraces.WITH_MESSAGES : StackTraces.WITHOUT_MESSAGES);
        CdiObservers observers = new CdiObservers(beans.manager(), scopes, observed, failures);
        AddOn.Context context = new AddOn.Context(
                beans,
                contracts,
                settings,
                problems,
                threads,
                time,
                scopes,
                observers,
                failures,
                () -> requireNonNull(codecs),
                () -> requireNonNull(engine));
        List<Participant> participants = Stream.concat(
                        WildFlyState.find(context.engine(), time).stream(),
                        beans.instances(AddOn.class).stream().flatMap(addOn -> addOn.deploy(context).stream()))
                .toList();
        Codecs made = new Codecs(
                settings.root().get("json", Values.keyword(JsonLibrary.class)).orElse(JsonLibrary.JACKSON),
                beans.instances(JsonCustomizer.class),
                beans.instances(PayloadCodec.class),
                beans::instance,
                problems);
        codecs = made;
        Plan plan = new Planner(settings, factories(time), threads.platform("broker"), beans::named, problems)
                .plan(contracts, made::isKeyed, observers.observes(Undeliverable.class));
        Routes routes = new Routes(beans, made, !plan.propagatedHeaders().isEmpty(), problems);
        IdentityHashMap<HandlerMethod, Route> handlers = new IdentityHashMap<>();
        Set<HandlerMethod> behindInbox = plan.queues().stream()
                .filter(queue -> queue.policy().transactional())
                .flatMap(queue -> queue.handlers().stream())
                .collect(Collectors.toSet());
        for (HandlerDiscovery.Handler handler : found) {
            HandlerMethod method = handler.method();
            handlers.put(method, routes.of(method, handler.owner(), behindInbox.contains(method)));
        }
        Map<Class<?>, List<ClientMethod>> byClient = contracts.clients().stream()
                .collect(Collectors.groupingBy(method -> method.operation().owner()));
        clientBeans.forEach(client -> client.check(byClient, problems));
        List<ClientRoute> clients = contracts.clients().stream().map(routes::of).toList();
        if (problems.isEmpty()) {
            Wiring wiring = new Wiring(
                    handlers::get,
                    made,
                    clients,
                    beans.instances(ClientFilter.class),
                    scopes,
                    observers,
                    failures,
                    new Transactions(this::findJta),
                    nudged ? observers::nudge : null);
            engine = new Engine(plan, wiring, participants, threads, time);
        }
        return engine;
    }

    synchronized Set<Class<?>> payloadClasses() {
        return codecs == null ? Set.of() : codecs.payloadClasses();
    }

    synchronized void close() {
        try {
            if (engine != null) {
                engine.close();
            }
        } finally {
            systemTime.close();
            threads.close(THREAD_EXIT);
            if (codecs != null) {
                codecs.close();
                codecs = null;
            }
            beans.close();
        }
    }

    private ManagedTransactions findJta() {
        return Libraries.has("jakarta.transaction.TransactionSynchronizationRegistry")
                ? Jta.find(beans::instance)
                : ManagedTransactions.NONE;
    }

    private List<TransportFactory> factories(Timekeeper time) {
        List<TransportFactory> factories = new ArrayList<>(beans.instances(TransportFactory.class));
        ServiceLoader.load(TransportFactory.class, loader).forEach(factories::add);
        factories.add(new MemoryTransportFactory(time));
        return factories;
    }

    /** The one thread that is no daemon, so that a Java SE application keeps consuming after its main method ends. */
    private Thread newTimerThread(Runnable task) {
        Thread thread = threads.platform("timer").newThread(task);
        thread.setDaemon(false);
        return thread;
    }
}
