package dev.waybill.internal.cdi;

import dev.waybill.EventPattern;
import dev.waybill.internal.config.Libraries;
import dev.waybill.internal.contract.Annotations;
import dev.waybill.internal.contract.HandlerDeclaration;
import jakarta.enterprise.inject.spi.Annotated;
import jakarta.enterprise.inject.spi.AnnotatedMethod;
import jakarta.enterprise.inject.spi.AnnotatedType;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.enterprise.inject.spi.ProcessAnnotatedType;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Finds the event handlers around which the container may begin a transaction, so that no other is intercepted. */
final class TransactionalHandlers {
    private static final String[] DEMARCATING = {
        StandardNames.TRANSACTIONAL, "jakarta.ejb.Stateless", "jakarta.ejb.Stateful", "jakarta.ejb.Singleton"
    };
    private static final boolean HAS_EJBS = Libraries.has("jakarta.ejb.Stateless");

    private TransactionalHandlers() {}

    static <T> void bind(ProcessAnnotatedType<T> event, List<HandlerDeclaration> handlers, BeanManager manager) {
        AnnotatedType<T> type = event.getAnnotatedType();
        if (type.getJavaClass().isInterface() || type.isAnnotationPresent(jakarta.decorator.Decorator.class)) {
            return;
        }
        Set<Method> events = handlers.stream()
                .filter(handler -> handler.annotated().isAnnotationPresent(EventPattern.class))
                .map(HandlerDeclaration::implementation)
                .collect(Collectors.toSet());
        boolean wholeClass = demarcates(type) || mayBeInDescriptor(type, manager);
        Predicate<AnnotatedMethod<? super T>> needsBinding =
                method -> events.contains(method.getJavaMember()) && (wholeClass || demarcates(method));
        if (type.getMethods().stream().anyMatch(needsBinding)) {
            event.configureAnnotatedType()
                    .filterMethods(needsBinding)
                    .forEach(method -> method.add(new RollbackInterceptor.BindingLiteral()));
        }
    }

    static boolean isBound(HandlerBean owner, Method handler) {
        return owner.annotationsOf(handler).stream().anyMatch(RollbackInterceptor.Binding.class::isInstance);
    }

    private static boolean demarcates(Annotated place) {
        return Annotations.of(place.getAnnotations()).find(DEMARCATING).isPresent();
    }

    /** The container names the session beans of an ejb-jar.xml only later, when no interceptor can be bound. */
    private static boolean mayBeInDescriptor(AnnotatedType<?> type, BeanManager manager) {
        Class<?> javaClass = type.getJavaClass();
        return HAS_EJBS
                && Modifier.isPublic(javaClass.getModifiers())
                && !ClientProxyReference.mayBeUnproxyable(javaClass)
                && type.getAnnotations().stream()
                        .noneMatch(annotation -> manager.isNormalScope(annotation.annotationType()));
    }
}
