package dev.waybill.internal.cdi;

import dev.waybill.internal.dispatch.DeliveryScope;
import jakarta.annotation.Priority;
import jakarta.enterprise.context.spi.CreationalContext;
import jakarta.enterprise.inject.Any;
import jakarta.enterprise.inject.Specializes;
import jakarta.enterprise.inject.UnsatisfiedResolutionException;
import jakarta.enterprise.inject.literal.NamedLiteral;
import jakarta.enterprise.inject.spi.Bean;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.enterprise.inject.spi.InjectionPoint;
import java.lang.annotation.Annotation;
import java.lang.reflect.Type;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;

/** Resolves beans once, at deployment, so that a delivery looks nothing up. */
public final class Beans {
    private static final int UNRANKED = Integer.MAX_VALUE;

    private final BeanManager manager;
    private final List<CreationalContext<?>> longLived = new CopyOnWriteArrayList<>();
    private final Map<Bean<?>, Integer> priorities;
    private final Map<Class<?>, BeanManager> archiveOf = new HashMap<>();
    private final Map<BeanManager, Beans> archives = new HashMap<>();
    private final Map<Class<?>, List<Bean<?>>> ranked = new HashMap<>();

    Beans(BeanManager manager, Map<Bean<?>, Integer> priorities) {
        this.priorities = priorities;
        this.manager = manager;
    }

    /** The beans that are visible to a class. In an EAR, a WAR's beans are hidden from its lib folder. */
    Beans seenFrom(Class<?> type) {
        BeanManager archive = archiveOf.computeIfAbsent(type, first -> BeanArchives.managerOf(type, manager));
        return archives.computeIfAbsent(archive, first -> new Beans(archive, priorities));
    }

    /** Those that apply to every handler. */
    List<Bean<?>> withPriority(Class<?> type) {
        return ranked.computeIfAbsent(
                type,
                kind -> all(kind).stream()
                        .filter(bean -> priority(bean).isPresent())
                        .toList());
    }

    BeanManager manager() {
        return manager;
    }

    /** All beans of a type, by priority and then by name. */
    List<Bean<?>> all(Class<?> type) {
        return manager.getBeans(type, Any.Literal.INSTANCE).stream()
                .sorted(Comparator.<Bean<?>>comparingInt(bean -> priority(bean).orElse(UNRANKED))
                        .thenComparing(bean -> bean.getBeanClass().getName()))
                .toList();
    }

    /** References that last until {@link #close}. */
    public <T> List<T> instances(Class<T> type) {
        return all(type).stream().map(bean -> instance(bean, type)).toList();
    }

    public <T> Optional<T> instance(Class<T> type) {
        return Optional.ofNullable(manager.resolve(manager.getBeans(type))).map(bean -> instance(bean, type));
    }

    <T> Optional<T> named(String name, Class<T> type) {
        return Optional.ofNullable(manager.resolve(manager.getBeans(type, NamedLiteral.of(name))))
                .map(bean -> instance(bean, type));
    }

    static boolean isWaybills(Bean<?> bean) {
        return bean.getBeanClass().getPackageName().matches("dev\\.waybill\\..*internal.*");
    }

    /** The contextual reference for each delivery. A dependent bean is made then, and dies with the scope. */
    Function<DeliveryScope, Object> reference(Bean<?> bean, Type type) {
        if (manager.isNormalScope(bean.getScope())) {
            return new ClientProxyReference(manager, bean, type);
        }
        return scope -> manager.getReference(bean, type, contextIn(scope));
    }

    /** The value of a parameter for each delivery. */
    Function<DeliveryScope, Object> reference(InjectionPoint point) {

        Bean<?> bean = manager.resolve(
                manager.getBeans(point.getType(), point.getQualifiers().toArray(Annotation[]::new)));
        if (bean == null) {
            throw new UnsatisfiedResolutionException("no bean has this type and these qualifiers");
        }
        return manager.isNormalScope(bean.getScope())
                ? reference(bean, point.getType())
                : scope -> manager.getInjectableReference(point, contextIn(scope));
    }

    void close() {
        longLived.forEach(CreationalContext::release);
        longLived.clear();
    }

    /** A reference that lasts until {@link #close}. */
    public <T> T instance(Bean<?> bean, Class<T> type) {
        CreationalContext<?> context = manager.createCreationalContext(null);
        longLived.add(context);
        return type.cast(manager.getReference(bean, type, context));
    }

    private CreationalContext<?> contextIn(DeliveryScope scope) {
        CreationalContext<?> context = manager.createCreationalContext(null);
        scope.onClose(context::release);
        return context;
    }

    /** The priority of a specialized superclass counts too. Otherwise a subclass would switch off a global guard. */
    private Optional<Integer> priority(Bean<?> bean) {
        Class<?> type = bean.getBeanClass();
        while (!type.isAnnotationPresent(Priority.class) && type.isAnnotationPresent(Specializes.class)) {
            type = type.getSuperclass();
        }
        Optional<Priority> ofClass = Optional.ofNullable(type.getAnnotation(Priority.class));
        return Optional.ofNullable(priorities.get(bean)).or(() -> ofClass.map(Priority::value));
    }
}
