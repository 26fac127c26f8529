package dev.waybill.internal.runtime;

import dev.waybill.ClientFilter;
import dev.waybill.EventsEnqueued;
import dev.waybill.internal.client.ClientRoute;
import dev.waybill.internal.codec.Codecs;
import dev.waybill.internal.contract.HandlerMethod;
import dev.waybill.internal.dispatch.DeliveryScope;
import dev.waybill.internal.dispatch.FailureLog;
import dev.waybill.internal.dispatch.Observers;
import dev.waybill.internal.dispatch.Route;
import dev.waybill.internal.transaction.Transactions;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What the container supplies to the plan.
 *
 * @param nudge fires the event and waits for its observers; null if there are none
 */
public record Wiring(
        Function<HandlerMethod, @Nullable Route> routes,
        Codecs codecs,
        List<ClientRoute> clients,
        List<ClientFilter> filters,
        Supplier<DeliveryScope> scopes,
        Observers observers,
        FailureLog failures,
        Transactions transactions,
        @Nullable Consumer<EventsEnqueued> nudge) {}
