package dev.waybill.testkit.internal;

import com.arjuna.ats.jta.TransactionManager;
import jakarta.transaction.RollbackException;
import jakarta.transaction.Status;
import jakarta.transaction.Synchronization;
import jakarta.transaction.SystemException;
import jakarta.transaction.UserTransaction;
import org.jboss.weld.transaction.spi.TransactionServices;

/** Lets Weld defer transactional observers, and inject a {@link UserTransaction}. */
final class NarayanaServices implements TransactionServices {
    @Override
    public void registerSynchronization(Synchronization observer) {
        try {
            TransactionManager.transactionManager().getTransaction().registerSynchronization(observer);
        } catch (RollbackException | SystemException e) {
            // Weld looks at the cause, and tells the observers of a failure at once.
            throw new IllegalStateException(e);
        }
    }

    @Override
    public boolean isTransactionActive() {
        try {
            return getUserTransaction().getStatus() != Status.STATUS_NO_TRANSACTION;
        } catch (SystemException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public UserTransaction getUserTransaction() {
        return com.arjuna.ats.jta.UserTransaction.userTransaction();
    }

    @Override
    public void cleanup() {}
}
