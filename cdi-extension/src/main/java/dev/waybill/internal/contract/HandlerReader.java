package dev.waybill.internal.contract;

import dev.waybill.Batch;
import dev.waybill.Delay;
import dev.waybill.Guard;
import dev.waybill.MessageContext;
import dev.waybill.Middleware;
import dev.waybill.OrderingKey;
import dev.waybill.internal.contract.HandlerMethod.Shape;
import dev.waybill.internal.report.Problems;
import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Parameter;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Checks a handler, and reads what its parameters and annotations ask for. */
public final class HandlerReader {
    private final Problems problems;
    private final Predicate<Parameter> qualified;

    /** {@code qualified} tells a parameter that asks for a bean, and so cannot be the message. */
    public HandlerReader(Problems problems, Predicate<Parameter> qualified) {
        this.problems = problems;
        this.qualified = qualified;
    }

    /** {@code producer} is the method or field that makes the bean, if one does. */
    public HandlerMethod read(Class<?> owner, HandlerDeclaration declaration, Optional<AnnotatedElement> producer) {
        Method method = declaration.annotated();
        Consumer<String> report = problem -> problems.add(Operation.nameOf(owner, method), problem);
        checkModifiers(owner, declaration.implementation(), report);
        Operation operation = Operation.read(owner, method, report);
        operation.headers().forEach(header -> Names.checkHeader(header.name()).ifPresent(report));

        if (!operation.parametersWith(OrderingKey.class).isEmpty()) {
            report.accept(
                    "has @OrderingKey on a parameter, which only clients do; mark a property of the payload, or set the queue's ordered=true");
        }
        if (!operation.parametersWith(Delay.class).isEmpty()) {
            report.accept("has @Delay, which only clients do; to put an event off, throw RetryLater");
        }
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
        List<AnnotatedElement> places = places(owner, declaration, producer);
        HandlerMethod handler = new HandlerMethod(
                operation,
                declaration,
                shape,
                payload,
                beans,
                declared(places, Middleware.class, Middleware::value),
                declared(places, Guard.class, Guard::value));
        if (operation.request() && handler.isBroadcast()) {
            report.accept("has @Broadcast on a request, which one replica answers; remove it, or use @EventPattern");
        }
        return handler;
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

    /** Superclasses first, so that a subclass adds to their guards and cannot hide them. Stereotypes are included. */
    private static List<AnnotatedElement> places(
            Class<?> owner, HandlerDeclaration declaration, Optional<AnnotatedElement> producer) {
        List<AnnotatedElement> places = new ArrayList<>(declaration.methods());
        producer.ifPresent(places::add);
        List<Class<?>> types = HandlerDeclaration.supertypes(owner);
        // An interface's annotations apply only to the methods that it has.
        types.stream()
                .filter(type -> type.isInterface() && declaration.isMemberOf(type))
                .forEach(places::add);
        types.stream().filter(type -> !type.isInterface()).forEach(places::add);
        Collections.reverse(places);
        List<AnnotatedElement> withStereotypes = new ArrayList<>();
        for (AnnotatedElement place : places) {
            Annotations.on(place).stream().forEach(annotation -> withStereotypes.add(annotation.annotationType()));
            withStereotypes.add(place);
        }
        return withStereotypes;
    }

    private static <A extends Annotation, V> List<V> declared(
            List<AnnotatedElement> places, Class<A> annotation, Function<A, V> value) {
        List<V> values = new ArrayList<>();
        for (AnnotatedElement place : places) {
            for (A found : place.getDeclaredAnnotationsByType(annotation)) {
                values.add(value.apply(found));
            }
        }
        return List.copyOf(values);
    }
}
