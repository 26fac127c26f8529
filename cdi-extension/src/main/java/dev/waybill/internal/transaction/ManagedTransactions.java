package dev.waybill.internal.transaction;

import org.jspecify.annotations.Nullable;

/** JTA, behind a type that loads without its API. */
public interface ManagedTransactions {
    /** Where there is no JTA. */
    ManagedTransactions NONE = new ManagedTransactions() {
        @Override
        public boolean available() {
            return false;
        }

        @Override
        public @Nullable Enlistment current() {
            return null;
        }

        @Override
        public @Nullable Exception rollback() {
            return null;
        }

        @Override
        public boolean hasEnded() {
            return false;
        }

        @Override
        public void observeOutcome(Runnable observer) {
            observer.run();
        }

        @Override
        public void run(Work work) {
            throw new IllegalStateException("There is no JTA");
        }
    };

    /** Something done in a transaction. */
    interface Work {
        void run() throws Exception;
    }

    boolean available();

    /** What waits for the commit of this thread's transaction, or null if there is none. */
    @Nullable
    Enlistment current();

    /** The failure to report if this thread has a transaction that can only roll back, or else null. */
    @Nullable
    Exception rollback();

    /** Whether the thread still has a transaction whose outcome is known. Events then go out on their own. */
    boolean hasEnded();

    /** Runs an observer that is told of a transaction's outcome, which may be a rollback. */
    void observeOutcome(Runnable observer);

    /** Does the work in the thread's transaction, or else in a new one, which it commits unless the work throws. */
    void run(Work work) throws Exception;
}
