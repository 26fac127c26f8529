package dev.waybill.internal.transaction;

import dev.waybill.MessagingException;
import dev.waybill.internal.threads.Jndi;
import jakarta.transaction.RollbackException;
import jakarta.transaction.Status;
import jakarta.transaction.Synchronization;
import jakarta.transaction.TransactionSynchronizationRegistry;
import jakarta.transaction.UserTransaction;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** JTA, from the container's beans or from JNDI. */
public final class Jta implements ManagedTransactions {
    /** The key of the transaction whose outcome the thread is observing. */
    private static final ThreadLocal<@Nullable Object> OBSERVED = new ThreadLocal<>();

    private final TransactionSynchronizationRegistry registry;
    private final Supplier<UserTransaction> demarcation;

    private Jta(TransactionSynchronizationRegistry registry, Supplier<UserTransaction> demarcation) {
        this.registry = registry;
        this.demarcation = demarcation;
    }

    /** Call it where {@code java:comp} is visible. */
    public static ManagedTransactions find(Function<Class<?>, Optional<?>> beans) {
        return beans.apply(TransactionSynchronizationRegistry.class)
                .<Object>map(bean -> bean)
                .or(() -> Jndi.lookUp("java:comp/TransactionSynchronizationRegistry"))
                .<ManagedTransactions>map(registry -> {
                    Optional<?> bean = beans.apply(UserTransaction.class);
                    return new Jta(
                            (TransactionSynchronizationRegistry) registry,
                            () -> (UserTransaction) bean.<Object>map(found -> found)
                                    .or(() -> Jndi.lookUp("java:comp/UserTransaction"))
                                    .orElseThrow(() -> new IllegalStateException("JTA has no UserTransaction here")));
                })
                .orElse(NONE);
    }

    @Override
    public boolean available() {
        return true;
    }

    @Override
    public @Nullable Enlistment current() {
        int status = registry.getTransactionStatus();
        if (status == Status.STATUS_NO_TRANSACTION || hasEnded(status)) {
            return null;
        }
        if (status != Status.STATUS_ACTIVE) {
            // Also the state after a timeout, when the caller believes that its work will still commit.
            throw new MessagingException("The transaction is rolling back or ending, so the event was not sent; "
                    + "to send it regardless, publish outside that transaction");
        }
        if (registry.getResource(this) instanceof Enlistment enlisted) {
            return enlisted;
        }
        Enlistment enlistment = new Enlistment();
        registry.putResource(this, enlistment);
        // JPA flushes in a synchronization too. One that is added once they have begun runs after them all, so that
        // a failed flush sends nothing.
        before(() -> before(() -> publish(enlistment), outcome -> {}), outcome -> {
            if (outcome == Status.STATUS_COMMITTED) {
                enlistment.committed();
            }
        });
        return enlistment;
    }

    @Override
    public @Nullable Exception rollback() {
        return switch (registry.getTransactionStatus()) {
            case Status.STATUS_MARKED_ROLLBACK, Status.STATUS_ROLLING_BACK, Status.STATUS_ROLLEDBACK ->
                new RollbackException("The transaction is marked for rollback");
            default -> null;
        };
    }

    @Override
    public boolean hasEnded() {
        return hasEnded(registry.getTransactionStatus());
    }

    @Override
    public void observeOutcome(Runnable observer) {
        Object outer = OBSERVED.get();
        OBSERVED.set(registry.getTransactionKey());
        try {
            observer.run();
        } finally {
            OBSERVED.set(outer);
        }
    }

    @Override
    public void run(Work work) throws Exception {
        if (registry.getTransactionKey() != null) {
            runInside(work);
            return;
        }
        UserTransaction transaction = demarcation.get();
        transaction.begin();
        try {
            work.run();
        } catch (Exception | Error e) {
            try {
                transaction.rollback();
            } catch (Exception alsoFailed) {
                e.addSuppressed(alsoFailed);
            }
            throw e;
        }
        transaction.commit();
    }

    /** A rollback counts only for its observers: a timeout gives the same status to code that knows nothing of it. */
    private boolean hasEnded(int status) {
        return switch (status) {
            case Status.STATUS_NO_TRANSACTION, Status.STATUS_ACTIVE -> false;
            case Status.STATUS_COMMITTED -> true;
            default -> OBSERVED.get() != null && Objects.equals(OBSERVED.get(), registry.getTransactionKey());
        };
    }

    /** Middleware has begun the transaction, and would roll back a marked one without throwing. */
    private void runInside(Work work) throws Exception {
        try {
            work.run();
        } catch (Exception | Error e) {
            registry.setRollbackOnly();
            throw e;
        }
        Exception rollback = rollback();
        if (rollback != null) {
            throw rollback;
        }
    }

    private void publish(Enlistment enlistment) {
        if (!registry.getRollbackOnly()) {
            enlistment.publishAll();
        }
    }

    private void before(Runnable beforeCompletion, IntConsumer afterCompletion) {
        if (registry.getRollbackOnly()) {
            return;
        }
        registry.registerInterposedSynchronization(new Synchronization() {
            @Override
            public void beforeCompletion() {
                beforeCompletion.run();
            }

            @Override
            public void afterCompletion(int status) {
                afterCompletion.accept(status);
            }
        });
    }
}
