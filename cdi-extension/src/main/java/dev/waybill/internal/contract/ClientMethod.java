package dev.waybill.internal.contract;

import dev.waybill.Batch;
import dev.waybill.Headers;
import dev.waybill.MessageContext;
import dev.waybill.internal.report.Problems;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A checked method of a client interface.
 *
 * @param payloadIndex the payload's position, or -1
 * @param headersIndex the position of the {@link Headers} parameter, or -1
 */
public record ClientMethod(Operation operation, int payloadIndex, int headersIndex) {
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
        List<Integer> payloads = new ArrayList<>();
        List<Integer> headerSets = new ArrayList<>();
        for (int i = 0; i < operation.method().getParameterCount(); i++) {
            Class<?> type = Types.raw(operation.parameterType(i));
            if (type == Batch.class || type == MessageContext.class) {
                report.accept("takes a " + type.getSimpleName() + ", which only handlers do; take the payload itself");
            } else if (!operation.isHeader(i)) {
                (type == Headers.class ? headerSets : payloads).add(i);
            }
        }
        if (payloads.size() > 1) {
            report.accept(
                    "takes " + payloads.size() + " payloads; join them in a record, or mark headers with @Header");
        }
        if (headerSets.size() > 1) {
            report.accept("takes " + headerSets.size() + " Headers values; take one");
        }
        return new ClientMethod(
                operation, payloads.isEmpty() ? -1 : payloads.get(0), headerSets.isEmpty() ? -1 : headerSets.get(0));
    }

    private static boolean redeclaresObjectMethod(Method method) {
        return Arrays.stream(Object.class.getMethods())
                .anyMatch(own -> own.getName().equals(method.getName())
                        && Arrays.equals(own.getParameterTypes(), method.getParameterTypes()));
    }
}
