package dev.waybill.internal.cdi;

import dev.waybill.internal.client.Clients;
import dev.waybill.internal.contract.Annotations;
import dev.waybill.internal.contract.ClientMethod;
import dev.waybill.internal.report.Problems;
import jakarta.enterprise.context.Dependent;
import jakarta.enterprise.context.spi.CreationalContext;
import jakarta.enterprise.inject.Any;
import jakarta.enterprise.inject.Default;
import jakarta.enterprise.inject.spi.AfterBeanDiscovery;
import jakarta.enterprise.inject.spi.AnnotatedType;
import jakarta.enterprise.inject.spi.Bean;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.enterprise.inject.spi.Interceptor;
import jakarta.inject.Named;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The bean of one client interface. A container intercepts and decorates only classes, so Waybill arranges both here. */
final class ClientBean<T> {
    private static final String AS_INTERCEPTED = ":intercepted";

    private final Class<T> client;
    private final AnnotatedType<T> type;
    private final T plain;
    private final BeanManager extensionsManager;
    private volatile @Nullable Wrapping wrapping;

    /** The client's interceptors and decorators, as its own bean archive sees them. */
    private record Wrapping(
            BeanManager manager,
            Map<Method, InterceptedClient.Chain> chains,
            @Nullable DecoratedClient decorators) {}

    private ClientBean(AnnotatedType<T> type, T plain, BeanManager manager) {
        this.client = type.getJavaClass();
        this.type = type;
        this.plain = plain;
        this.extensionsManager = manager;
    }

    static <T> ClientBean<T> add(
            AfterBeanDiscovery event, Class<T> client, Supplier<Clients> clients, BeanManager manager) {
        Iterator<AnnotatedType<T>> discovered = event.getAnnotatedTypes(client).iterator();
        AnnotatedType<T> type = discovered.hasNext() ? discovered.next() : manager.createAnnotatedType(client);
        ClientBean<T> bean = new ClientBean<>(type, Clients.proxy(client, clients), manager);
        Class<? extends Annotation> scope = Annotations.of(type.getAnnotations()).stream()
                .<Class<? extends Annotation>>map(Annotation::annotationType)
                .filter(manager::isScope)
                .findFirst()
                .orElse(Dependent.class);
        Named named = type.getAnnotation(Named.class);
        event.<T>addBean()
                .id(bean.id())
                // OpenWebBeans makes a scope's proxy from the bean class, not from the types.
                .beanClass(scope == Dependent.class ? WaybillExtension.class : client)
                .types(client, Object.class)
                .qualifiers(Default.Literal.INSTANCE, Any.Literal.INSTANCE)
                .addQualifiers(type.getAnnotations().stream()
                        .filter(annotation -> manager.isQualifier(annotation.annotationType()))
                        .collect(Collectors.toSet()))
                .name(named == null || named.value().isEmpty() ? null : named.value())
                .scope(scope)
                .createWith(context -> bean.create())
                .destroyWith((instance, context) -> InterceptedClient.destroy(instance));
        // What an interceptor gets as its @Intercepted bean, since Fault Tolerance looks for methods in that class.
        event.addBean()
                .id(bean.id() + AS_INTERCEPTED)
                .beanClass(client)
                .types(Object.class)
                .createWith(context -> bean.plain);
        return bean;
    }

    void check(Map<Class<?>, List<ClientMethod>> methods, Problems problems) {
        BeanManager manager = BeanArchives.managerOf(client, extensionsManager);
        for (ClientMethod method : methods.getOrDefault(client, List.of())) {
            ClientAnnotationCheck.run(
                    method.operation(), around(method.operation().method(), manager), problems);
        }
        Interception.checkVisible(client, problems);
    }

    private T create() {
        Wrapping found = wrapping;
        if (found == null) {
            found = findWrapping();
            wrapping = found;
        }
        DecoratedClient decorators = found.decorators();
        if (found.chains().isEmpty() && decorators == null) {
            return plain;
        }
        BeanManager manager = found.manager();
        CreationalContext<?> context = manager.createCreationalContext(bean(AS_INTERCEPTED));
        T target = decorators == null ? plain : client.cast(decorators.decorate(plain, context, manager));
        return InterceptedClient.create(client, target, found.chains(), context, manager);
    }

    private Wrapping findWrapping() {
        BeanManager manager = BeanArchives.managerOf(client, extensionsManager);
        Map<Method, InterceptedClient.Chain> chains = new HashMap<>();
        for (Method method : client.getMethods()) {
            Interception around = around(method, manager);
            List<Interceptor<?>> interceptors = around.interceptors();
            if (!interceptors.isEmpty()) {
                chains.put(method, new InterceptedClient.Chain(Set.copyOf(around.bindings()), interceptors));
            }
        }
        Set<Annotation> qualifiers = bean("").getQualifiers();
        boolean decorated = !manager.resolveDecorators(type.getTypeClosure(), qualifiers.toArray(Annotation[]::new))
                .isEmpty();
        return new Wrapping(manager, chains, decorated ? new DecoratedClient(client, qualifiers, manager) : null);
    }

    private Interception around(Method method, BeanManager manager) {
        List<Annotation> onTypes = new ArrayList<>(type.getAnnotations());
        onTypes.addAll(List.of(method.getDeclaringClass().getAnnotations()));
        return new Interception(HandlerBean.annotationsOf(type, method), Annotations.of(onTypes), manager);
    }

    private Bean<?> bean(String suffix) {
        return extensionsManager.getPassivationCapableBean(id() + suffix);
    }

    private String id() {
        return "waybill:" + client.getName();
    }
}
