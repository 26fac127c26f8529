package dev.waybill.internal.cdi;

import dev.waybill.EventsEnqueued;
import dev.waybill.internal.dispatch.DeliveryScope;
import dev.waybill.internal.dispatch.FailureLog;
import dev.waybill.internal.dispatch.Observers;
import jakarta.enterprise.event.Event;
import jakarta.enterprise.event.NotificationOptions;
import jakarta.enterprise.inject.spi.BeanManager;
import java.lang.reflect.Type;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/** Fires Waybill's events, each in a request context of its own. */
final class CdiObservers implements Observers {
    private final BeanManager manager;
    private final Map<Class<?>, Boolean> heard = new ConcurrentHashMap<>();
    private final Event<Object> events;
    private final Supplier<DeliveryScope> scopes;
    private final Set<Type> synchronous;
    private final FailureLog failures;

    /**
     * @param synchronous the types that synchronous observers name. An observer of Object is not taken as one of ours,
     *     or it would make unhandled events vanish.
     */
    CdiObservers(BeanManager manager, Supplier<DeliveryScope> scopes, Set<Type> synchronous, FailureLog failures) {
        this.failures = failures;
        this.manager = manager;
        this.events = manager.getEvent();
        this.scopes = scopes;
        this.synchronous = synchronous;
    }

    @Override
    public boolean observes(Class<?> type) {
        return synchronous.contains(type);
    }

    @Override
    public void fire(Object event) {
        if (heard.computeIfAbsent(
                event.getClass(), type -> !manager.resolveObserverMethods(event).isEmpty())) {
            fireInScope(event);
        }
    }

    private void fireInScope(Object event) {
        try (DeliveryScope scope = scopes.get()) {
            events.fire(event);
        } catch (Throwable e) {
            report(event, e);
        }
    }

    /** Tells both kinds of observer, on this thread, which is already a background one. */
    void nudge(EventsEnqueued event) {
        fire(event);
        try {
            events.fireAsync(event, NotificationOptions.ofExecutor(Runnable::run))
                    .toCompletableFuture()
                    .join();
        } catch (RuntimeException e) {
            report(event, e);
        }
    }

    private void report(Object event, Throwable failure) {
        String source = "An observer of " + event.getClass().getSimpleName();
        failures.failed(source, () -> source + " failed", failure);
    }
}
