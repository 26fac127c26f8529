package dev.waybill.internal.cdi;

import dev.waybill.MessageBus;
import dev.waybill.MessageClient;
import dev.waybill.Queues;
import dev.waybill.internal.contract.Annotations;
import dev.waybill.internal.contract.ClientMethod;
import dev.waybill.internal.contract.Contracts;
import dev.waybill.internal.contract.HandlerDeclaration;
import dev.waybill.internal.contract.Types;
import dev.waybill.internal.report.Problems;
import jakarta.annotation.Priority;
import jakarta.enterprise.inject.spi.AnnotatedMember;
import jakarta.enterprise.inject.spi.AnnotatedType;
import jakarta.enterprise.inject.spi.Bean;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.enterprise.inject.spi.ProcessBean;
import jakarta.enterprise.inject.spi.ProcessManagedBean;
import jakarta.enterprise.inject.spi.ProcessProducerField;
import jakarta.enterprise.inject.spi.ProcessProducerMethod;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Gathers what the container's events show of handlers and clients. The events may come on several threads. */
final class Discovery {
    private final HandlerDiscovery handlers = new HandlerDiscovery();
    private final Set<Class<?>> clients = ConcurrentHashMap.newKeySet();
    private final Set<Class<?>> injectedClients = ConcurrentHashMap.newKeySet();
    private final Map<Bean<?>, Integer> priorities = new ConcurrentHashMap<>();

    /** Returns what may be the type's handlers. */
    List<HandlerDeclaration> type(AnnotatedType<?> type) {
        if (type.getJavaClass().isAnnotationPresent(MessageClient.class)) {
            clients.add(type.getJavaClass());
        }
        List<HandlerDeclaration> found = handlers.candidatesOf(type.getJavaClass());
        if (!found.isEmpty()) {
            handlers.type(type);
        }
        return found;
    }

    void bean(ProcessBean<?> event, BeanManager manager) {
        if (event instanceof ProcessManagedBean<?> managed) {
            if (hasHandlers(managed.getAnnotatedBeanClass().getJavaClass())) {
                handlers.bean(managed);
            }
        } else if (event instanceof ProcessProducerMethod || event instanceof ProcessProducerField) {
            Class<?> produced = Types.raw(event.getAnnotated().getBaseType());
            if (hasHandlers(produced)) {
                handlers.producer(event.getBean(), manager.createAnnotatedType(produced), (AnnotatedElement)
                        ((AnnotatedMember<?>) event.getAnnotated()).getJavaMember());
            }
        } else {
            return;
        }
        // It may sit on a producer or a stereotype, or come from an extension.
        Annotations.of(event.getAnnotated().getAnnotations()).stream()
                .filter(Priority.class::isInstance)
                .findFirst()
                .ifPresent(priority -> priorities.put(event.getBean(), ((Priority) priority).value()));
    }

    void injectionPoint(Type required) {
        if (Types.injected(required) instanceof Class<?> type && type.isAnnotationPresent(MessageClient.class)) {
            clients.add(type);
            injectedClients.add(type);
        } else if (Types.injected(required) instanceof Class<?> type
                && (type == MessageBus.class || type == Queues.class)) {
            injectedClients.add(type);
        }
    }

    List<Class<?>> clientInterfaces() {
        return clients.stream().filter(Class::isInterface).toList();
    }

    Map<Bean<?>, Integer> priorities() {
        return priorities;
    }

    List<HandlerDiscovery.Handler> handlers(BeanManager manager, Problems problems) {
        return handlers.handlers(manager, clients, problems);
    }

    Contracts contracts(List<HandlerDiscovery.Handler> found, Problems problems) {
        return new Contracts(
                found.stream().map(HandlerDiscovery.Handler::method).toList(),
                clients.stream()
                        .sorted(Comparator.comparing(Class::getName))
                        .flatMap(type -> ClientMethod.readAll(type, problems).stream())
                        .toList(),
                Set.copyOf(injectedClients));
    }

    /** Also notes their parameters, which are no injection points to the container. */
    private boolean hasHandlers(Class<?> type) {
        List<HandlerDeclaration> found = handlers.candidatesOf(type);
        for (HandlerDeclaration handler : found) {
            Arrays.stream(handler.annotated().getGenericParameterTypes()).forEach(this::injectionPoint);
        }
        return !found.isEmpty();
    }
}
