package dev.waybill.internal.cdi;

import dev.waybill.Guard;
import dev.waybill.MessageClient;
import dev.waybill.Middleware;
import dev.waybill.internal.contract.Annotations;
import dev.waybill.internal.contract.Operation;
import dev.waybill.internal.report.Problems;
import jakarta.interceptor.Interceptors;
import java.lang.annotation.Annotation;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Refuses the standard annotations that would be ignored on a client's method, or would break a guarantee there. */
final class ClientAnnotationCheck {
    private ClientAnnotationCheck() {}

    static void run(Operation operation, Interception around, Problems problems) {
        Consumer<String> report = problem -> problems.add(operation.name(), problem);
        around.checkSupported(operation.name(), problems);
        around.annotations()
                .filter(annotation -> StandardNames.isForSessionBeans(annotation)
                        || annotation instanceof Interceptors
                        || annotation instanceof Guard
                        || annotation instanceof Guard.All
                        || annotation instanceof Middleware
                        || annotation instanceof Middleware.All)
                .filter(annotation -> isOnClient(operation, annotation))
                .forEach(annotation -> report.accept("has " + Annotations.nameOf(annotation)
                        + ", which does nothing on a client; use an interceptor binding or a ClientFilter"));
        AccessRule.of(List.of(around.onMethod(), around.onType()))
                .filter(rule -> operation.method().getDeclaringClass().isAnnotationPresent(MessageClient.class))
                .ifPresent(rule -> report.accept(
                        "has " + rule.annotation() + ", which nothing enforces on a client; put it on the handler"));
        boolean asynchronous = around.asynchronous().isPresent();
        Optional<String> tolerance = around.faultTolerance().map(Annotations::nameOf);
        if (asynchronous && !operation.request()) {
            report.accept("is @Asynchronous, so its event would escape the caller's transaction; remove that,"
                    + " and return a CompletionStage to publish without waiting");
        } else if (asynchronous && !operation.result().staged()) {
            report.accept("is @Asynchronous, but returns no stage; return a CompletionStage");
        } else if (!asynchronous && operation.result().staged() && tolerance.isPresent()) {
            report.accept("has " + tolerance.get() + ", which would not see its stage fail; "
                    + (operation.request() ? "add @Asynchronous" : "return void"));
        }
    }

    /** An interface that a client shares with its handler may carry what is meant for the handler. */
    private static boolean isOnClient(Operation operation, Annotation annotation) {
        return operation.method().getDeclaringClass().isAnnotationPresent(MessageClient.class)
                || operation.owner().isAnnotationPresent(annotation.annotationType());
    }
}
