package dev.waybill.internal.cdi;

import jakarta.enterprise.inject.Default;
import jakarta.enterprise.inject.spi.Annotated;
import jakarta.enterprise.inject.spi.AnnotatedParameter;
import jakarta.enterprise.inject.spi.Bean;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.enterprise.inject.spi.InjectionPoint;
import java.lang.annotation.Annotation;
import java.lang.reflect.Member;
import java.lang.reflect.Type;
import java.util.Set;
import java.util.stream.Collectors;

/** A handler's bean parameter as an injection point. The containers' own have no bean, and no resolved type variables. */
record HandlerParameter(Bean<?> bean, AnnotatedParameter<?> parameter, Type type, Set<Annotation> qualifiers)
        implements InjectionPoint {

    static HandlerParameter of(Bean<?> bean, AnnotatedParameter<?> parameter, Type type, BeanManager manager) {
        Set<Annotation> qualifiers = parameter.getAnnotations().stream()
                .filter(annotation -> manager.isQualifier(annotation.annotationType()))
                .collect(Collectors.toSet());
        return new HandlerParameter(
                bean, parameter, type, qualifiers.isEmpty() ? Set.of(Default.Literal.INSTANCE) : qualifiers);
    }

    @Override
    public Type getType() {
        return type;
    }

    @Override
    public Set<Annotation> getQualifiers() {
        return qualifiers;
    }

    @Override
    public Bean<?> getBean() {
        return bean;
    }

    @Override
    public Member getMember() {
        return parameter.getDeclaringCallable().getJavaMember();
    }

    @Override
    public Annotated getAnnotated() {
        return parameter;
    }

    @Override
    public boolean isDelegate() {
        return false;
    }

    @Override
    public boolean isTransient() {
        return false;
    }
}
