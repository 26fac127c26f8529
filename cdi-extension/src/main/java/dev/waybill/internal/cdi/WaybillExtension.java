package dev.waybill.internal.cdi;

import static java.util.Objects.requireNonNull;

import dev.waybill.Consumers;
import dev.waybill.DeadLetters;
import dev.waybill.EventsEnqueued;
import dev.waybill.Inbox;
import dev.waybill.MessageBus;
import dev.waybill.Outbox;
import dev.waybill.Queues;
import dev.waybill.internal.config.Libraries;
import dev.waybill.internal.contract.HandlerDeclaration;
import dev.waybill.internal.health.ReadinessCheck;
import dev.waybill.internal.report.Problems;
import dev.waybill.internal.runtime.Engine;
import dev.waybill.internal.runtime.Status;
import dev.waybill.internal.server.RestJsonChoice;
import dev.waybill.internal.transaction.ManagedTransactions;
import jakarta.annotation.Priority;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.context.BeforeDestroyed;
import jakarta.enterprise.context.Dependent;
import jakarta.enterprise.context.Initialized;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.event.Shutdown;
import jakarta.enterprise.event.Startup;
import jakarta.enterprise.inject.Any;
import jakarta.enterprise.inject.Default;
import jakarta.enterprise.inject.spi.AfterBeanDiscovery;
import jakarta.enterprise.inject.spi.AfterDeploymentValidation;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.enterprise.inject.spi.BeforeBeanDiscovery;
import jakarta.enterprise.inject.spi.BeforeShutdown;
import jakarta.enterprise.inject.spi.DeploymentException;
import jakarta.enterprise.inject.spi.Extension;
import jakarta.enterprise.inject.spi.ObserverMethod;
import jakarta.enterprise.inject.spi.ProcessAnnotatedType;
import jakarta.enterprise.inject.spi.ProcessBean;
import jakarta.enterprise.inject.spi.ProcessInjectionPoint;
import jakarta.enterprise.inject.spi.ProcessObserverMethod;
import jakarta.enterprise.util.TypeLiteral;
import java.lang.annotation.Annotation;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The portable extension: passes the container's events on to discovery, deployment and the engine. */
public class WaybillExtension implements Extension {
    private static final int FIRST = Integer.MIN_VALUE / 2;
    private static final int LAST = Integer.MAX_VALUE / 2;

    private final Discovery discovery = new Discovery();
    private final Set<Type> observed = ConcurrentHashMap.newKeySet();
    private final List<ClientBean<?>> clients = new ArrayList<>();
    private final RollbackObservers rollbackObservers = new RollbackObservers(this::transactions);
    private volatile boolean nudged;
    private volatile @Nullable Deployment deployment;
    private volatile @Nullable Engine engine;

    void addTypes(@Observes BeforeBeanDiscovery event) {
        RollbackInterceptor.register(event);
        if (Libraries.has("org.eclipse.microprofile.health.HealthCheck")) {
            event.addAnnotatedType(ReadinessCheck.class, "waybill-readiness").add(Dependent.Literal.INSTANCE);
        }
    }

    // Observes every type, since a pattern may sit on an interface. It runs last, to see a @Transactional that an
    // extension adds.
    <T> void type(@Observes @Priority(LAST) ProcessAnnotatedType<T> event, BeanManager manager) {
        List<HandlerDeclaration> handlers = discovery.type(event.getAnnotatedType());
        if (!handlers.isEmpty()) {
            TransactionalHandlers.bind(event, handlers, manager);
        }
    }

    void bean(@Observes ProcessBean<?> event, BeanManager manager) {
        discovery.bean(event, manager);
    }

    void injectionPoint(@Observes ProcessInjectionPoint<?, ?> event) {
        discovery.injectionPoint(event.getInjectionPoint().getType());
    }

    <T> void observer(@Observes ProcessObserverMethod<T, ?> event) {
        ObserverMethod<T> observer = event.getObserverMethod();
        rollbackObservers.wrap(event);
        boolean unqualified = observer.getObservedQualifiers().stream()
                .allMatch(qualifier -> qualifier instanceof Any || qualifier instanceof Default);
        if (observer.getObservedType().equals(EventsEnqueued.class)) {
            nudged = true;
        } else if (unqualified && !observer.isAsync()) {
            observed.add(observer.getObservedType());
        }
    }

    void addBeans(@Observes AfterBeanDiscovery event, BeanManager manager) {
        for (Class<?> client : discovery.clientInterfaces()) {
            clients.add(ClientBean.add(event, client, () -> engine().clients(), manager));
        }
        add(event, Consumers.class, ApplicationScoped.class, () -> engine().consumers());
        add(event, DeadLetters.class, ApplicationScoped.class, () -> engine().deadLetters());
        add(event, Queues.class, ApplicationScoped.class, () -> engine().queueAdmin());
        add(
                event,
                MessageBus.class,
                ApplicationScoped.class,
                () -> engine().clients().bus());
        add(event, Outbox.class, ApplicationScoped.class, () -> engine().transactions());
        add(event, Inbox.class, ApplicationScoped.class, () -> engine().transactions());
        Supplier<Status> status = () -> engine == null ? Status.notReady("starting") : engine().status();
        add(event, new TypeLiteral<Supplier<Status>>() {}.getType(), Dependent.class, () -> status);
    }

    void check(@Observes AfterDeploymentValidation event, BeanManager manager) {
        rollbackObservers.validate(manager);
        Problems problems = new Problems();
        Deployment checked = new Deployment(new Beans(manager, discovery.priorities()));
        deployment = checked;
        engine = checked.build(discovery, clients, observed, nudged, problems);
        if (!problems.isEmpty()) {
            close();
            // Thrown, since OpenWebBeans leaves an added problem out of its own exception.
            throw new DeploymentException(problems.report());
        }
    }

    // Unlike a servlet initializer, this is called whatever the web.xml says.
    void webStarts(@Observes @Priority(FIRST) @Initialized(ApplicationScoped.class) Object context) {
        if (context.getClass().getName().equals("io.undertow.servlet.spec.ServletContextImpl")) {
            RestJsonChoice.correct(context, requireNonNull(deployment).payloadClasses());
        }
    }

    void prepare(@Observes @Priority(FIRST) Startup event) {
        engine().prepare();
    }

    void start(@Observes @Priority(LAST) Startup event) {
        try {
            engine().start();
        } catch (RuntimeException | Error e) {
            close();
            throw new DeploymentException("Waybill could not start: " + e.getMessage(), e);
        }
    }

    // Consumers stop before the application's own shutdown observers, and transports close after them, so that those
    // can still publish. Some containers never fire Shutdown, and none may reach a @PreDestroy with a handler running.

    void stopConsuming(@Observes @Priority(FIRST) Shutdown event) {
        stopConsuming();
    }

    void stopConsuming(@Observes @Priority(FIRST) @BeforeDestroyed(ApplicationScoped.class) Object event) {
        stopConsuming();
    }

    void close(@Observes @Priority(LAST) @BeforeDestroyed(ApplicationScoped.class) Object event) {
        close();
    }

    void close(@Observes BeforeShutdown event) {
        close();
    }

    /** The running engine. */
    public Engine engine() {
        Engine built = engine;
        if (built == null) {
            throw new IllegalStateException("Waybill is not deployed yet; use it from a Startup observer or later");
        }
        return built;
    }

    private ManagedTransactions transactions() {
        return engine == null
                ? ManagedTransactions.NONE
                : engine().transactions().managed();
    }

    private void stopConsuming() {
        if (engine != null) {
            engine().stopConsuming();
        }
    }

    private void close() {
        Deployment open = deployment;
        if (open != null) {
            open.close();
        }
    }

    private static void add(
            AfterBeanDiscovery event, Type type, Class<? extends Annotation> scope, Supplier<Object> instance) {
        SyntheticBeans.add(event, WaybillExtension.class, type, Default.Literal.INSTANCE, scope, instance);
    }
}
