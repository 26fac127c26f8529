package dev.waybill.internal.contract;

import dev.waybill.EventPattern;
import dev.waybill.MessagePattern;
import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Annotations together with those that their own types carry, as a stereotype or an interceptor binding does. */
public final class Annotations {
    private final List<Annotation> all = new ArrayList<>();

    private Annotations() {}

    public static Annotations of(Collection<Annotation> present) {
        Annotations annotations = new Annotations();
        annotations.add(present, new HashSet<>());
        return annotations;
    }

    /** The annotations that are declared on the element, without inherited ones. */
    public static Annotations on(AnnotatedElement element) {
        return of(List.of(element.getDeclaredAnnotations()));
    }

    /** Direct annotations come before their meta-annotations. */
    public Stream<Annotation> stream() {
        return all.stream();
    }

    /** By name, for the APIs that are optional. */
    public Optional<Annotation> find(String... typeNames) {
        List<String> names = Arrays.asList(typeNames);
        for (Annotation annotation : all) {
            if (names.contains(annotation.annotationType().getName())) {
                return Optional.of(annotation);
            }
        }
        return Optional.empty();
    }

    /** The {@code value} of an annotation whose type is known by its name alone. */
    public static Object valueOf(Annotation annotation) {
        try {
            return annotation.annotationType().getMethod("value").invoke(annotation);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("Cannot read " + annotation, e);
        }
    }

    /** As a report writes it. */
    public static String nameOf(Annotation annotation) {
        return "@" + annotation.annotationType().getSimpleName();
    }

    private void add(Collection<Annotation> present, Set<Class<?>> seen) {
        all.addAll(present);
        for (Annotation annotation : present) {
            Class<?> type = annotation.annotationType();
            if (!isPlain(type) && seen.add(type)) {
                add(List.of(type.getDeclaredAnnotations()), seen);
            }
        }
    }

    /** Waybill's own annotations are on every handler, and have no meta-annotation that matters. */
    private static boolean isPlain(Class<?> annotation) {
        return annotation == EventPattern.class
                || annotation == MessagePattern.class
                || annotation.getName().startsWith("java.")
                || annotation.getPackageName().equals("jakarta.enterprise.context");
    }
}
