package dev.waybill.internal.contract;

import dev.waybill.Broadcast;
import dev.waybill.DeliveryGuard;
import dev.waybill.DeliveryMiddleware;
import java.lang.reflect.Method;
import java.lang.reflect.Type;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A checked handler.
 *
 * @param payload the payload's type, or null if the method takes no message
 * @param beanParameters the positions of the parameters that the container supplies
 */
public record HandlerMethod(
        Operation operation,
        HandlerDeclaration declaration,
        Shape shape,
        @Nullable Type payload,
        List<Integer> beanParameters,
        List<Class<? extends DeliveryMiddleware>> middleware,
        List<Class<? extends DeliveryGuard>> guards) {

    /** What the first parameter is. */
    public enum Shape {
        NONE,
        PAYLOAD,
        CONTEXT,
        BATCH
    }

    public Method implementation() {
        return declaration.implementation();
    }

    public boolean isBroadcast() {
        return declaration.methods().stream().anyMatch(method -> method.isAnnotationPresent(Broadcast.class));
    }

    public Contract contract() {
        return operation.contract();
    }
}
