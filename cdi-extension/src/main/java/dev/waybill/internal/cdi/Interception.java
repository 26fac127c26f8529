package dev.waybill.internal.cdi;

import dev.waybill.internal.config.Libraries;
import dev.waybill.internal.contract.Annotations;
import dev.waybill.internal.contract.ClassFiles;
import dev.waybill.internal.report.Problems;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.enterprise.inject.spi.InterceptionType;
import jakarta.enterprise.inject.spi.Interceptor;
import java.lang.annotation.Annotation;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** What the container would do around one method: the annotations on it and on its type, the method's first. */
record Interception(Annotations onMethod, Annotations onType, BeanManager manager) {
    private static final boolean ON_A_SERVER = Libraries.has("jakarta.servlet.Servlet");

    Stream<Annotation> annotations() {
        return Stream.concat(onMethod.stream(), onType.stream());
    }

    Optional<Annotation> find(String typeName) {
        return onMethod.find(typeName).or(() -> onType.find(typeName));
    }

    Optional<Annotation> asynchronous() {
        return annotations().filter(StandardNames::isAsynchronous).findFirst();
    }

    Optional<Annotation> faultTolerance() {
        return annotations().filter(StandardNames::isFaultTolerance).findFirst();
    }

    /** One of each type, since a method's binding overrides that of its class. Waybill's own is left out. */
    List<Annotation> bindings() {
        Set<Class<?>> seen = new HashSet<>(Set.of(RollbackInterceptor.Binding.class));
        return annotations()
                .filter(annotation -> manager.isInterceptorBinding(annotation.annotationType()))
                .filter(annotation -> seen.add(annotation.annotationType()))
                .toList();
    }

    /** Outermost first. */
    List<Interceptor<?>> interceptors() {
        return interceptorsOf(bindings());
    }

    /** Reports the standard annotations that nothing in this runtime acts on. */
    void checkSupported(String method, Problems problems) {
        Consumer<String> report = problem -> problems.addUnsupported(method, problem);
        if (find(StandardNames.TRANSACTIONAL)
                .filter(found -> interceptorsOf(List.of(found)).isEmpty())
                .isPresent()) {
            report.accept(
                    "has @Transactional, which this runtime would ignore, as it has no JTA; add one, or remove it");
        }
        // Each implementation binds its interceptor in a way of its own.
        faultTolerance()
                .filter(found -> interceptorsOf(bindings().stream()
                                .filter(binding ->
                                        !binding.annotationType().getName().equals(StandardNames.TRANSACTIONAL))
                                .toList())
                        .isEmpty())
                .ifPresent(found -> report.accept(noFaultTolerance(Annotations.nameOf(found))));
    }

    /**
     * Without its API, the JVM hides an annotation, and only the class file shows it. That happens on a server, where an
     * application does not bring the APIs that it was compiled with.
     */
    static void checkVisible(Class<?> type, Problems problems) {
        if (!ON_A_SERVER) {
            return;
        }
        ClassFiles.annotationsOf(type, StandardNames.FAULT_TOLERANCE).stream()
                .filter(name -> !Libraries.has(StandardNames.FAULT_TOLERANCE + "." + name, type.getClassLoader()))
                .findFirst()
                .ifPresent(name -> problems.addUnsupported(type.getName(), noFaultTolerance("@" + name)));
    }

    private static String noFaultTolerance(String annotation) {
        return "has " + annotation + ", which this runtime would ignore, as it has no MicroProfile Fault Tolerance;"
                + " add that, on WildFly as the subsystem microprofile-fault-tolerance-smallrye, or remove it";
    }

    private List<Interceptor<?>> interceptorsOf(List<Annotation> bindings) {
        return bindings.isEmpty()
                ? List.of()
                : manager.resolveInterceptors(InterceptionType.AROUND_INVOKE, bindings.toArray(Annotation[]::new));
    }
}
