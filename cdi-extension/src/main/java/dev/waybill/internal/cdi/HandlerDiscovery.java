package dev.waybill.internal.cdi;

import static java.util.Objects.requireNonNull;

import dev.waybill.MessageClient;
import dev.waybill.internal.contract.Annotations;
import dev.waybill.internal.contract.Contract;
import dev.waybill.internal.contract.HandlerDeclaration;
import dev.waybill.internal.contract.HandlerMethod;
import dev.waybill.internal.contract.HandlerReader;
import dev.waybill.internal.contract.Types;
import dev.waybill.internal.report.Problems;
import jakarta.enterprise.inject.Alternative;
import jakarta.enterprise.inject.AmbiguousResolutionException;
import jakarta.enterprise.inject.Specializes;
import jakarta.enterprise.inject.spi.AnnotatedType;
import jakarta.enterprise.inject.spi.Bean;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.enterprise.inject.spi.Decorator;
import jakarta.enterprise.inject.spi.Interceptor;
import jakarta.enterprise.inject.spi.ProcessManagedBean;
import jakarta.enterprise.inject.spi.ProcessSessionBean;
import jakarta.inject.Named;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the handlers of the beans that are in effect. The container's events may come on several threads. */
final class HandlerDiscovery {
    private static final Logger LOG = System.getLogger(HandlerDiscovery.class.getName());

    private final Set<AnnotatedType<?>> types = ConcurrentHashMap.newKeySet();
    private final Map<Class<?>, List<HandlerDeclaration>> candidates = new ConcurrentHashMap<>();
    private final Set<HandlerBean> beans = ConcurrentHashMap.newKeySet();

    /** A handler, with the bean that it runs on. */
    record Handler(HandlerMethod method, HandlerBean owner) {}

    /** Every handler that a class could have, before it is known which beans it replaces. */
    List<HandlerDeclaration> candidatesOf(Class<?> type) {
        return candidates.computeIfAbsent(type, HandlerDiscovery::findCandidates);
    }

    private static List<HandlerDeclaration> findCandidates(Class<?> type) {
        try {
            return type.isAnnotationPresent(MessageClient.class)
                    ? List.of()
                    : HandlerDeclaration.findAll(type, replaced -> true);
        } catch (NoClassDefFoundError optionalDependency) {
            // The container makes no bean of such a class, and says so itself.
            return List.of();
        }
    }

    void type(AnnotatedType<?> type) {
        types.add(type);
    }

    void bean(ProcessManagedBean<?> event) {
        Bean<?> bean = event.getBean();
        if (!(bean instanceof Decorator) && !(bean instanceof Interceptor)) {
            beans.add(new HandlerBean(
                    bean, event.getAnnotatedBeanClass(), event instanceof ProcessSessionBean, Optional.empty()));
        }
    }

    void producer(Bean<?> bean, AnnotatedType<?> produced, AnnotatedElement member) {
        beans.add(new HandlerBean(bean, produced, false, Optional.of(member)));
    }

    List<Handler> handlers(BeanManager manager, Set<Class<?>> clients, Problems problems) {
        checkTypes(clients, problems);
        HandlerReader reader = new HandlerReader(
                problems,
                parameter -> Arrays.stream(parameter.getAnnotations())
                                .anyMatch(annotation -> manager.isQualifier(annotation.annotationType()))
                        || parameter.getType().isAnnotationPresent(MessageClient.class));
        // A producer is an alternative also through the class that declares it.
        List<HandlerBean> rivals = beans.stream()
                .filter(bean -> bean.bean().isAlternative()
                        || specializes(bean)
                        || bean.producer().isPresent())
                .toList();
        Map<HandlerBean, Set<Class<?>>> replacedClasses = new HashMap<>();
        List<HandlerBean> inEffect = new ArrayList<>();
        for (HandlerBean bean : beans) {
            List<HandlerBean> successors = rivals.stream()
                    .filter(rival -> replaces(rival, bean, manager))
                    .toList();
            successors.forEach(successor -> replacedClasses
                    .computeIfAbsent(successor, first -> new HashSet<>())
                    .add(bean.javaClass()));
            if (successors.isEmpty()) {
                inEffect.add(bean);
            }
        }
        inEffect.removeIf(bean ->
                bean.producer().isPresent() && !replacedClasses.containsKey(bean) && !handles(bean, clients, problems));
        inEffect.sort(Comparator.comparing(bean -> bean.javaClass().getName()));
        List<Handler> handlers = new ArrayList<>();
        for (HandlerBean bean : inEffect) {
            Set<Class<?>> replaced = replacedClasses.getOrDefault(bean, Set.of());
            Predicate<Class<?>> inherits =
                    parent -> specializes(bean) || replaced.stream().anyMatch(parent::isAssignableFrom);
            for (HandlerDeclaration declaration : declarationsOf(bean.javaClass(), inherits)) {
                if (!wrapsAClient(bean, declaration)) {
                    handlers.add(new Handler(reader.read(bean.javaClass(), declaration, bean.producer()), bean));
                }
            }
        }
        return withoutOutranked(handlers, manager);
    }

    /** Where no handler overrides a method, it does not matter which beans the class replaces. */
    private List<HandlerDeclaration> declarationsOf(Class<?> type, Predicate<Class<?>> inherits) {
        List<HandlerDeclaration> all = candidatesOf(type);
        return all.stream().allMatch(handler -> handler.methods().size() == 1)
                ? all
                : HandlerDeclaration.findAll(type, inherits);
    }

    private void checkTypes(Set<Class<?>> clients, Problems problems) {
        Set<Class<?>> used = beans.stream().map(HandlerBean::javaClass).collect(Collectors.toSet());
        for (AnnotatedType<?> annotated : types) {
            Class<?> type = annotated.getJavaClass();
            if (used.contains(type)
                    || Stream.concat(used.stream(), clients.stream()).anyMatch(type::isAssignableFrom)
                    || Annotations.of(annotated.getAnnotations()).stream().anyMatch(Alternative.class::isInstance)
                    || HandlerDeclaration.findAll(type, replaced -> false).stream()
                            .allMatch(HandlerDeclaration::isInherited)) {
                continue;
            }
            if (annotated.isAnnotationPresent(jakarta.decorator.Decorator.class)) {
                problems.add(type.getName(), "is a decorator, so it cannot have handlers; put the pattern on the bean");
            } else if (Modifier.isAbstract(type.getModifiers())) {
                // A jar of shared contracts may hold more than this application uses.
                LOG.log(
                        Level.WARNING,
                        type.getName() + " has patterns, but no bean implements it and no client extends it");
            } else {
                problems.add(
                        type.getName(),
                        "has handlers but is no bean; make it a top-level or static class, with a scope and a "
                                + "constructor that has @Inject or no parameters");
            }
        }
    }

    /** Whether an injection point that asks for the other bean gets this one. */
    private static boolean replaces(HandlerBean rival, HandlerBean other, BeanManager manager) {
        if (rival.equals(other) || !other.javaClass().isAssignableFrom(rival.javaClass())) {
            return false;
        }
        boolean qualified = other.bean().getQualifiers().stream()
                .allMatch(qualifier -> qualifier instanceof Named
                        || rival.bean().getQualifiers().contains(qualifier));
        return qualified
                && ((specializes(rival) && rival.javaClass() != other.javaClass())
                        || rival.bean().equals(winner(Set.of(rival.bean(), other.bean()), manager)));
    }

    /** A producer of what is a handler or a client already, as for another qualifier, makes no second handler. */
    private boolean handles(HandlerBean producer, Set<Class<?>> clients, Problems problems) {
        Class<?> type = producer.javaClass();
        Stream<Class<?>> others =
                beans.stream().filter(bean -> bean.producer().isEmpty()).map(HandlerBean::javaClass);
        if (Stream.concat(others, clients.stream()).anyMatch(type::isAssignableFrom)) {
            return false;
        }
        if (Modifier.isAbstract(type.getModifiers())) {
            problems.add(
                    producer.producer().orElseThrow().toString(),
                    "produces a type with patterns, but hides the class, and with it any guards and roles;"
                            + " declare that class as its type");
            return false;
        }
        return true;
    }

    /** A bean that implements a contract's interface by calling its client would answer itself for ever. */
    private static boolean wrapsAClient(HandlerBean bean, HandlerDeclaration declaration) {
        Class<?> contract = declaration.annotated().getDeclaringClass();
        boolean wraps = declaration.isInherited()
                && bean.bean().getInjectionPoints().stream()
                        .map(point -> Types.raw(Types.injected(point.getType())))
                        .anyMatch(type ->
                                type.isAnnotationPresent(MessageClient.class) && contract.isAssignableFrom(type));
        if (wraps) {
            LOG.log(
                    Level.WARNING,
                    declaration.implementation() + " is no handler, since its bean injects a client of "
                            + contract.getName() + "; to make it one, repeat the pattern on it");
        }
        return wraps;
    }

    /** Of several handlers of one contract, an alternative's wins. Any other duplicates are left to be reported. */
    private static List<Handler> withoutOutranked(List<Handler> handlers, BeanManager manager) {
        Map<Contract, Set<Bean<?>>> owners = new HashMap<>();
        for (Handler handler : handlers) {
            owners.computeIfAbsent(handler.method().contract(), first -> new HashSet<>())
                    .add(handler.owner().bean());
        }
        return handlers.stream()
                .filter(handler -> {
                    Set<Bean<?>> all =
                            requireNonNull(owners.get(handler.method().contract()));
                    Bean<?> winner = all.size() == 1 ? null : winner(all, manager);
                    return winner == null || winner.equals(handler.owner().bean());
                })
                .toList();
    }

    private static @Nullable Bean<?> winner(Set<Bean<?>> candidates, BeanManager manager) {
        try {
            return manager.resolve(candidates);
        } catch (AmbiguousResolutionException none) {
            return null;
        }
    }

    private static boolean specializes(HandlerBean bean) {
        return bean.producer().isEmpty() && bean.type().isAnnotationPresent(Specializes.class);
    }
}
