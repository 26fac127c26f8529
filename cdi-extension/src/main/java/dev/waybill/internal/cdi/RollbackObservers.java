package dev.waybill.internal.cdi;

import dev.waybill.internal.contract.Types;
import dev.waybill.internal.transaction.ManagedTransactions;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.event.TransactionPhase;
import jakarta.enterprise.inject.spi.AnnotatedMethod;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.enterprise.inject.spi.InjectionPoint;
import jakarta.enterprise.inject.spi.ObserverMethod;
import jakarta.enterprise.inject.spi.ProcessObserverMethod;
import jakarta.enterprise.inject.spi.ProcessSyntheticObserverMethod;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Supplier;

/** Lets the observers of a rollback publish, which the code inside that transaction may not. */
final class RollbackObservers {
    private final Supplier<ManagedTransactions> transactions;
    private final Queue<AnnotatedMethod<?>> wrapped = new ConcurrentLinkedQueue<>();

    RollbackObservers(Supplier<ManagedTransactions> transactions) {
        this.transactions = transactions;
    }

    <T> void wrap(ProcessObserverMethod<T, ?> event) {
        ObserverMethod<T> observer = event.getObserverMethod();
        TransactionPhase phase = observer.getTransactionPhase();
        if (phase == TransactionPhase.AFTER_FAILURE || phase == TransactionPhase.AFTER_COMPLETION) {
            if (!(event instanceof ProcessSyntheticObserverMethod)) {
                wrapped.add(event.getAnnotatedMethod());
            }
            event.configureObserverMethod()
                    .notifyWith(fired -> transactions.get().observeOutcome(() -> observer.notify(fired)));
        }
    }

    /** OpenWebBeans no longer checks the parameters of an observer that was replaced. */
    void validate(BeanManager manager) {
        wrapped.stream()
                .flatMap(method -> method.getParameters().stream())
                .filter(parameter -> !parameter.isAnnotationPresent(Observes.class))
                // Metadata parameters can be validated only at their real injection point.
                .filter(parameter -> !Types.raw(parameter.getBaseType())
                        .getPackageName()
                        .equals(InjectionPoint.class.getPackageName()))
                .forEach(parameter -> manager.validate(manager.createInjectionPoint(parameter)));
    }
}
