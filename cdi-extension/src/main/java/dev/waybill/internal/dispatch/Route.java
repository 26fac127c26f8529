package dev.waybill.internal.dispatch;

import dev.waybill.DeliveryGuard;
import dev.waybill.DeliveryMiddleware;
import dev.waybill.internal.codec.Codec;
import dev.waybill.internal.contract.HandlerMethod;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A handler, wired to its beans and codecs. Each bean is looked up in the delivery's scope.
 *
 * @param name the handler as a log names it
 * @param mayBeTransactional whether the container or middleware may begin a transaction around it
 */
public record Route(
        HandlerMethod method,
        String name,
        Invoker invoker,
        boolean mayBeTransactional,
        List<Function<DeliveryScope, DeliveryMiddleware>> middleware,
        List<Function<DeliveryScope, DeliveryGuard>> guards,
        @Nullable Codec payload,
        @Nullable Codec reply) {

    /** Calls the handler. */
    public interface Invoker {
        /** Fills in the bean arguments, and throws what the handler throws. */
        @Nullable
        Object invoke(@Nullable Object[] arguments, DeliveryScope scope) throws Exception;
    }

    boolean takesBatches() {
        return method.shape() == HandlerMethod.Shape.BATCH;
    }
}
