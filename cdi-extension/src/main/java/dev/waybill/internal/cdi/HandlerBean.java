package dev.waybill.internal.cdi;

import dev.waybill.internal.contract.Annotations;
import jakarta.enterprise.inject.spi.AnnotatedMethod;
import jakarta.enterprise.inject.spi.AnnotatedType;
import jakarta.enterprise.inject.spi.Bean;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.util.Optional;

/**
 * A bean whose class, or a supertype of it, has patterns.
 *
 * @param type the bean's class as extensions have left it; for a producer, the type that it declares
 * @param session whether it is an EJB
 */
record HandlerBean(Bean<?> bean, AnnotatedType<?> type, boolean session, Optional<AnnotatedElement> producer) {
    Class<?> javaClass() {
        return type.getJavaClass();
    }

    Annotations annotations() {
        return Annotations.of(type.getAnnotations());
    }

    Annotations annotationsOf(Method method) {
        return annotationsOf(type, method);
    }

    /** Includes the annotations that extensions have added. */
    static Annotations annotationsOf(AnnotatedType<?> type, Method method) {
        return find(type, method)
                .map(found -> Annotations.of(found.getAnnotations()))
                .orElseGet(() -> Annotations.on(method));
    }

    static Optional<AnnotatedMethod<?>> find(AnnotatedType<?> type, Method method) {
        for (AnnotatedMethod<?> candidate : type.getMethods()) {
            if (candidate.getJavaMember().equals(method)) {
                return Optional.of(candidate);
            }
        }
        return Optional.empty();
    }
}
