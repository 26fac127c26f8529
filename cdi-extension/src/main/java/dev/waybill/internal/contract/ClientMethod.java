package dev.waybill.internal.contract;

import dev.waybill.Batch;
import dev.waybill.Broadcast;
import dev.waybill.Delay;
import dev.waybill.Headers;
import dev.waybill.MessageContext;
import dev.waybill.OrderingKey;
import dev.waybill.internal.report.Problems;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A checked method of a client interface.
 *
 * @param payloadIndex the payload's position, or -1
 * @param headersIndex the position of the {@link Headers} parameter, or -1
 * @param keyIndex the position of the {@link OrderingKey} parameter, or -1
 * @param delayIndex the position of the {@link Delay} parameter, or -1
 *
 */
public record ClientMethod(Operation operation, int payloadIndex, int headersIndex, int keyIndex, int delayIndex) {
    /** Finds and checks the abstract methods of a client interface. */
    public static List<ClientMethod> readAll(Class<?> client, Problems problems) {
        if (!client.isInterface()) {
            problems.add(client.getName(), "has @MessageClient but is no interface; put it on an interface");
            return List.of();
        }
        List<ClientMethod> methods = new ArrayList<>();
        for (Method method : client.getMethods()) {
            Consumer<String> report = problem -> problems.add(Operation.nameOf(client, method), problem);
            boolean isAbstract = Modifier.isAbstract(method.getModifiers());
            if (isAbstract && Operation.isAnnotated(method)) {
                methods.add(read(Operation.read(client, method, report), report));
            } else if (isAbstract && !redeclaresObjectMethod(method)) {
                report.accept("has no pattern; add @EventPattern or @MessagePattern, or give it a default body");
            } else if (Operation.isAnnotated(method) && !method.isSynthetic()) {
                report.accept("has both a pattern and a body; remove one");
            }
        }
        return List.copyOf(methods);
    }

    public @Nullable Type payload() {
        return payloadIndex < 0 ? null : operation.parameterType(payloadIndex);
    }

    private static ClientMethod read(Operation operation, Consumer<String> report) {
        operation
                .headers()
                .forEach(header -> Names.checkUserHeader(header.name()).ifPresent(report));
        if (operation.method().isAnnotationPresent(Broadcast.class)) {
            report.accept("has @Broadcast, which only handlers do; any event can be heard by one, so remove it");
        }
        int key = marked(operation, OrderingKey.class, OrderingKeys::allows, OrderingKeys.TYPES, report);
        int delay = marked(
                operation,
                Delay.class,
                type -> type == Duration.class || type == Instant.class,
                "a Duration or an Instant",
                report);
        List<Integer> payloads = new ArrayList<>();
        List<Integer> headerSets = new ArrayList<>();
        for (int i = 0; i < operation.method().getParameterCount(); i++) {
            Class<?> type = Types.raw(operation.parameterType(i));
            if (type == Batch.class || type == MessageContext.class) {
                report.accept("takes a " + type.getSimpleName() + ", which only handlers do; take the payload itself");
            } else if (!operation.isHeader(i) && i != key && i != delay) {
                (type == Headers.class ? headerSets : payloads).add(i);
            }
        }
        if (payloads.isEmpty() && key >= 0 && !operation.isHeader(key)) {
            // An id that is sent alone is both.
            payloads.add(key);
        }
        if (payloads.size() > 1) {
            report.accept(
                    "takes " + payloads.size() + " payloads; join them in a record, or mark headers with @Header");
        }
        if (headerSets.size() > 1) {
            report.accept("takes " + headerSets.size() + " Headers values; take one");
        }
        return new ClientMethod(
                operation,
                payloads.isEmpty() ? -1 : payloads.get(0),
                headerSets.isEmpty() ? -1 : headerSets.get(0),
                key,
                delay);
    }

    /** The position of the one parameter with this annotation, or -1. */
    private static int marked(
            Operation operation,
            Class<? extends Annotation> annotation,
            Predicate<Class<?>> allowed,
            String types,
            Consumer<String> report) {
        List<Integer> marked = operation.parametersWith(annotation);
        if (marked.isEmpty()) {
            return -1;
        }
        String has = "has @" + annotation.getSimpleName();
        Class<?> type = Types.raw(operation.parameterType(marked.get(0)));
        if (operation.request()) {
            report.accept(has + " on a request, which runs at once and in no order; remove it, or use @EventPattern");
        } else if (marked.size() > 1) {
            report.accept(has + " on " + marked.size() + " parameters; keep one");
        } else if (!allowed.test(type)) {
            report.accept(has + " on a " + type.getSimpleName() + "; put it on " + types);
        }
        return marked.get(0);
    }

    private static boolean redeclaresObjectMethod(Method method) {
        return Arrays.stream(Object.class.getMethods())
                .anyMatch(own -> own.getName().equals(method.getName())
                        && Arrays.equals(own.getParameterTypes(), method.getParameterTypes()));
    }
}
