package dev.waybill.internal.cdi;

import dev.waybill.EventPattern;
import jakarta.enterprise.inject.spi.Annotated;
import jakarta.enterprise.inject.spi.AnnotatedMethod;
import jakarta.enterprise.inject.spi.AnnotatedType;
import jakarta.enterprise.inject.spi.ProcessAnnotatedType;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Finds the event handlers around which the container may begin a transaction, so that no other is intercepted. */
final class TransactionalHandlers {
    // By name, since both APIs are optional.
    private static final Set<String> DEMARCATING = Set.of(
            "jakarta.transaction.Transactional",
            "jakarta.ejb.Stateless",
            "jakarta.ejb.Stateful",
            "jakarta.ejb.Singleton");

    private TransactionalHandlers() {}

    static <T> void bind(ProcessAnnotatedType<T> event) {
        AnnotatedType<T> type = event.getAnnotatedType();
        if (!type.getJavaClass().isInterface()
                && type.getMethods().stream().anyMatch(method -> needsBinding(type, method))) {
            event.configureAnnotatedType()
                    .filterMethods(method -> needsBinding(type, method))
                    .forEach(method -> method.add(new RollbackInterceptor.BindingLiteral()));
        }
    }

    static boolean isBound(AnnotatedType<?> type, Method handler) {
        return type.getMethods().stream()
                .anyMatch(method -> method.getJavaMember().equals(handler)
                        && method.isAnnotationPresent(RollbackInterceptor.Binding.class));
    }

    private static boolean needsBinding(Annotated type, AnnotatedMethod<?> method) {
        return method.isAnnotationPresent(EventPattern.class)
                && (demarcates(method.getAnnotations(), new HashSet<>())
                        || demarcates(type.getAnnotations(), new HashSet<>()));
    }

    /** Looks inside each annotation too, since a stereotype or another binding may carry {@code @Transactional}. */
    private static boolean demarcates(Collection<Annotation> annotations, Set<Class<?>> seen) {
        return annotations.stream()
                .map(Annotation::annotationType)
                .anyMatch(type -> DEMARCATING.contains(type.getName())
                        || (seen.add(type) && demarcates(List.of(type.getAnnotations()), seen)));
    }
}
