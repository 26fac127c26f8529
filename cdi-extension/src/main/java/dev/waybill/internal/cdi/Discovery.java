package dev.waybill.internal.cdi;

import static java.util.Objects.requireNonNull;

import dev.waybill.EventPattern;
import dev.waybill.MessageClient;
import dev.waybill.MessagePattern;
import dev.waybill.internal.contract.ClientMethod;
import dev.waybill.internal.contract.Contracts;
import dev.waybill.internal.contract.HandlerMethod;
import dev.waybill.internal.contract.HandlerReader;
import dev.waybill.internal.contract.Types;
import dev.waybill.internal.report.Problems;
import jakarta.enterprise.inject.Alternative;
import jakarta.enterprise.inject.spi.Bean;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.enterprise.inject.spi.ProcessManagedBean;
import jakarta.enterprise.inject.spi.ProcessSessionBean;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** Gathers what the container's events show of handlers and clients. The events may come on several threads. */
final class Discovery {
    private final Set<Class<?>> handlerClasses = ConcurrentHashMap.newKeySet();
    private final Map<Class<?>, HandlerBean> handlerBeans = new ConcurrentHashMap<>();
    private final Set<Class<?>> clients = ConcurrentHashMap.newKeySet();
    private final Set<Class<?>> injectedClients = ConcurrentHashMap.newKeySet();

    /** A bean with handlers. */
    record HandlerBean(Bean<?> bean, jakarta.enterprise.inject.spi.AnnotatedType<?> type, boolean session) {}

    void type(Class<?> type) {
        if (type.isAnnotationPresent(MessageClient.class)) {
            clients.add(type);
        } else if (!type.isInterface() && !HandlerReader.methodsOf(type).isEmpty()) {
            handlerClasses.add(type);
        }
    }

    void bean(ProcessManagedBean<?> event) {
        jakarta.enterprise.inject.spi.AnnotatedType<?> type = event.getAnnotatedBeanClass();
        boolean handles = type.getMethods().stream()
                .anyMatch(method -> method.isAnnotationPresent(EventPattern.class)
                        || method.isAnnotationPresent(MessagePattern.class));
        if (handles || handlerClasses.contains(type.getJavaClass())) {
            handlerBeans.put(
                    type.getJavaClass(), new HandlerBean(event.getBean(), type, event instanceof ProcessSessionBean));
            for (Method handler : HandlerReader.methodsOf(type.getJavaClass())) {
                Arrays.stream(handler.getGenericParameterTypes()).forEach(this::injectionPoint);
            }
        }
    }

    void injectionPoint(Type required) {
        if (Types.injected(required) instanceof Class<?> type && type.isAnnotationPresent(MessageClient.class)) {
            clients.add(type);
            injectedClients.add(type);
        }
    }

    List<Class<?>> clientInterfaces() {
        return clients.stream().filter(Class::isInterface).toList();
    }

    HandlerBean beanOf(HandlerMethod handler) {
        return requireNonNull(handlerBeans.get(handler.operation().owner()));
    }

    Contracts contracts(BeanManager beans, Problems problems) {
        for (Class<?> type : handlerClasses) {
            boolean excused = Modifier.isAbstract(type.getModifiers()) || type.isAnnotationPresent(Alternative.class);
            if (!excused && handlerBeans.keySet().stream().noneMatch(type::isAssignableFrom)) {
                problems.add(
                        type.getName(),
                        "has handlers but is no bean; make it a top-level or static class, with a scope and a "
                                + "constructor that has @Inject or no parameters");
            }
        }
        HandlerReader reader = new HandlerReader(
                problems,
                parameter -> Arrays.stream(parameter.getAnnotations())
                                .anyMatch(annotation -> beans.isQualifier(annotation.annotationType()))
                        || parameter.getType().isAnnotationPresent(MessageClient.class));
        return new Contracts(
                sorted(handlerBeans.keySet())
                        .flatMap(type -> reader.read(type).stream())
                        .toList(),
                sorted(clients)
                        .flatMap(type -> ClientMethod.readAll(type, problems).stream())
                        .toList(),
                Set.copyOf(injectedClients));
    }

    private static Stream<Class<?>> sorted(Set<Class<?>> types) {
        return types.stream().sorted(Comparator.comparing(Class::getName));
    }
}
