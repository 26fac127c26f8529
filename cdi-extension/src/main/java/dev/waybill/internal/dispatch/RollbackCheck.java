package dev.waybill.internal.dispatch;

import dev.waybill.internal.transaction.ManagedTransactions;
import dev.waybill.internal.transaction.Transactions;
import java.util.List;
import java.util.logging.Handler;
import org.jspecify.annotations.Nullable;

/**
 * Fails a handler that returns from a JTA transaction which is marked for rollback. The container rolls such a
 * transaction back and throws nothing, so the event would be acknowledged with its work undone.
 */
public final class RollbackCheck implements Deduplicator {
    private static final ThreadLocal<Attempt> ATTEMPTS = new ThreadLocal<>();

    private final Deduplicator inner;
    private final Transactions transactions;

    public RollbackCheck(Deduplicator inner, Transactions transactions) {
        this.inner = inner;
        this.transactions = transactions;
    }

    private static final class Attempt {
        final ManagedTransactions managed;

        @Nullable
        Exception rollback;

        Attempt(ManagedTransactions managed) {
            this.managed = managed;
        }
    }

    /**
     * Call it as a handler method returns, while its transaction is still on the thread. If one such method calls
     * another, the outermost decides. Outside a delivery it does nothing.
     */
    public static void handlerReturns() {
        Attempt attempt = ATTEMPTS.get();
        if (attempt != null) {
            attempt.rollback = attempt.managed.rollback();
        }
    }

    @Override
    public boolean needsIds() {
        return inner.needsIds();
    }

    @Override
    public void run(List<? extends ReceivedMessage> messages, Handler handler) throws Exception {
        ManagedTransactions managed = transactions.managed();
        inner.run(messages, managed.available() ? fresh -> check(managed, fresh, handler) : handler);
    }

    private static void check(ManagedTransactions managed, List<? extends ReceivedMessage> fresh, Handler handler)
            throws Exception {
        Attempt attempt = new Attempt(managed);
        ATTEMPTS.set(attempt);
        try {
            handler.handle(fresh);
        } finally {
            ATTEMPTS.remove();
        }
        // A transaction that middleware began is still on the thread.
        Exception rollback = attempt.rollback != null ? attempt.rollback : managed.rollback();
        if (rollback != null) {
            throw rollback;
        }
    }
}
