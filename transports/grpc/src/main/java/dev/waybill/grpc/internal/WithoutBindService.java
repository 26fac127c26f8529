package dev.waybill.grpc.internal;

import io.grpc.BindableService;
import jakarta.enterprise.inject.spi.AnnotatedConstructor;
import jakarta.enterprise.inject.spi.AnnotatedField;
import jakarta.enterprise.inject.spi.AnnotatedMethod;
import jakarta.enterprise.inject.spi.AnnotatedType;
import java.lang.annotation.Annotation;
import java.lang.reflect.Type;
import java.util.Set;
import java.util.stream.Collectors;

/** A service's class without the generated bindService, which is final: a container would try to proxy and intercept it. */
record WithoutBindService<T>(AnnotatedType<T> service) implements AnnotatedType<T> {
    @Override
    public Set<AnnotatedMethod<? super T>> getMethods() {
        return service.getMethods().stream()
                .filter(method -> !method.getJavaMember().getName().equals("bindService"))
                .collect(Collectors.toSet());
    }

    @Override
    public Class<T> getJavaClass() {
        return service.getJavaClass();
    }

    @Override
    public Set<AnnotatedConstructor<T>> getConstructors() {
        return service.getConstructors();
    }

    @Override
    public Set<AnnotatedField<? super T>> getFields() {
        return service.getFields();
    }

    @Override
    public Type getBaseType() {
        return service.getBaseType();
    }

    @Override
    public Set<Type> getTypeClosure() {
        return service.getTypeClosure().stream()
                .filter(type -> !type.equals(BindableService.class))
                .collect(Collectors.toSet());
    }

    @Override
    public <A extends Annotation> A getAnnotation(Class<A> type) {
        return service.getAnnotation(type);
    }

    @Override
    public Set<Annotation> getAnnotations() {
        return service.getAnnotations();
    }

    @Override
    public boolean isAnnotationPresent(Class<? extends Annotation> type) {
        return service.isAnnotationPresent(type);
    }
}
