package dev.waybill.internal.contract;

import dev.waybill.Batch;
import dev.waybill.Guard;
import dev.waybill.MessageClient;
import dev.waybill.MessageContext;
import dev.waybill.Middleware;
import dev.waybill.internal.contract.HandlerMethod.Shape;
import dev.waybill.internal.report.Problems;
import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Parameter;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Finds and checks the handlers of a class. */
public final class HandlerReader {
    private final Problems problems;
    private final Predicate<Parameter> qualified;

    /** {@code qualified} tells a parameter that asks for a bean, and so cannot be the message. */
    public HandlerReader(Problems problems, Predicate<Parameter> qualified) {
        this.problems = problems;
        this.qualified = qualified;
    }

    /** As with observers, a method that is overridden without the annotation is no handler. */
    public static List<Method> methodsOf(Class<?> owner) {
        List<Method> found = new ArrayList<>();
        Set<List<Object>> overriding = new HashSet<>();
        for (Class<?> type : hierarchy(owner)) {
            for (Method method : type.getDeclaredMethods()) {
                if (!method.isSynthetic()
                        && overriding.add(signature(owner, method))
                        && Operation.isAnnotated(method)) {
                    found.add(method);
                }
            }
        }
        Arrays.stream(owner.getMethods())
                .filter(method -> method.isDefault() && !method.isSynthetic() && Operation.isAnnotated(method))
                .filter(method -> !method.getDeclaringClass().isAnnotationPresent(MessageClient.class))
                .forEach(found::add);
        found.sort(Comparator.comparing(Method::toString));
        return found;
    }

    public List<HandlerMethod> read(Class<?> owner) {
        return methodsOf(owner).stream().map(method -> read(owner, method)).toList();
    }

    private HandlerMethod read(Class<?> owner, Method method) {
        Consumer<String> report = problem -> problems.add(Operation.nameOf(owner, method), problem);
        checkModifiers(owner, method, report);
        Operation operation = Operation.read(owner, method, report);
        operation.headers().forEach(header -> Names.checkHeader(header.name()).ifPresent(report));

        Shape shape = shapeOf(operation);
        if (shape == Shape.BATCH && operation.request()) {
            report.accept("takes a Batch of requests; only events come in batches");
        }
        if (shape == Shape.BATCH && !operation.headers().isEmpty()) {
            report.accept("takes a Batch and a @Header; read headers from Batch.messages()");
        }
        Type payload = switch (shape) {
            case NONE -> null;
            case PAYLOAD -> operation.parameterType(0);
            case CONTEXT, BATCH -> Result.unwrap(operation.parameterType(0), report);
        };
        List<Integer> beans = IntStream.range(shape == Shape.NONE ? 0 : 1, method.getParameterCount())
                .filter(index -> !operation.isHeader(index))
                .boxed()
                .toList();
        return new HandlerMethod(
                operation,
                shape,
                payload,
                beans,
                declared(owner, method, Middleware.class, Middleware::value),
                declared(owner, method, Guard.class, Guard::value));
    }

    private Shape shapeOf(Operation operation) {
        Method method = operation.method();
        if (method.getParameterCount() == 0 || operation.isHeader(0) || qualified.test(method.getParameters()[0])) {
            return Shape.NONE;
        }
        Class<?> first = Types.raw(operation.parameterType(0));
        if (first == MessageContext.class) {
            return Shape.CONTEXT;
        }
        return first == Batch.class ? Shape.BATCH : Shape.PAYLOAD;
    }

    private static void checkModifiers(Class<?> owner, Method method, Consumer<String> report) {
        int modifiers = method.getModifiers();
        if (Modifier.isStatic(modifiers)) {
            report.accept("is static; make the handler an instance method");
        } else if (Modifier.isPrivate(modifiers)) {
            report.accept("is private, so the bean's proxy cannot call it; remove 'private'");
        } else if (!Modifier.isPublic(modifiers)
                && !Modifier.isProtected(modifiers)
                && !method.getDeclaringClass().getPackageName().equals(owner.getPackageName())) {
            report.accept("is package-private in another package, so the bean's proxy cannot call it; make it public");
        }
    }

    /** Superclasses first, so that a subclass adds to their guards and cannot hide them. */
    private static <A extends Annotation, V> List<V> declared(
            Class<?> owner, Method method, Class<A> annotation, Function<A, V> value) {
        List<AnnotatedElement> places = new ArrayList<>(hierarchy(owner));
        Collections.reverse(places);
        if (method.getDeclaringClass().isInterface()) {
            places.add(method.getDeclaringClass());
        }
        places.add(method);
        return places.stream()
                .flatMap(place -> Arrays.stream(place.getDeclaredAnnotationsByType(annotation)))
                .map(value)
                .toList();
    }

    private static List<Class<?>> hierarchy(Class<?> owner) {
        List<Class<?>> types = new ArrayList<>();
        for (Class<?> type = owner; type != null && type != Object.class; type = type.getSuperclass()) {
            types.add(type);
        }
        return types;
    }

    private static List<Object> signature(Class<?> owner, Method method) {
        List<Object> signature = new ArrayList<>(List.of(method.getName()));
        for (Type parameter : method.getGenericParameterTypes()) {
            signature.add(Types.raw(Types.resolve(parameter, owner)));
        }
        return signature;
    }
}
