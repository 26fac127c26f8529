package dev.waybill;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.arjuna.ats.internal.jta.transaction.arjunacore.TransactionSynchronizationRegistryImple;
import dev.waybill.support.Shop;
import dev.waybill.support.Shop.Order;
import dev.waybill.support.Shop.Run;
import dev.waybill.support.TestApp;
import jakarta.transaction.RollbackException;
import jakarta.transaction.Synchronization;
import jakarta.transaction.TransactionSynchronizationRegistry;
import jakarta.transaction.UserTransaction;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Events in a JTA transaction, with no outbox. */
class JtaTest {
    final TransactionSynchronizationRegistry registry = new TransactionSynchronizationRegistryImple();
    final UserTransaction transaction = com.arjuna.ats.jta.UserTransaction.userTransaction();

    @AutoClose
    final TestApp app = new TestApp()
            .with(TransactionSynchronizationRegistry.class, registry)
            .with("queue.orders.created.autostart", "false");

    Shop.Calls calls;

    @MessageClient
    interface Unheard {
        @EventPattern("nobody")
        void send();
    }

    @BeforeEach
    void begin() throws Exception {
        calls = app.with("client.max-in-flight", "2")
                .with("client.max-buffered", "100")
                .start(Shop.and(Unheard.class))
                .get(Shop.Calls.class);
        transaction.begin();
    }

    @AfterEach
    void end() throws Exception {
        if (registry.getTransactionKey() != null) {
            transaction.rollback();
        }
    }

    private long sent() {
        return app.get(Consumers.class).create().drainOnce().delivered();
    }

    @Test
    void eventsAreHeldUntilTheCommitButRequestsAreNot() throws Exception {
        calls.create(4);
        assertThat(calls.createdAsync(new Order(5), Headers.empty())).isCompleted();
        assertThat(calls.get(new Order(9))).isEqualTo(new Order(9));
        assertThat(sent()).isZero();

        transaction.commit();

        assertThat(sent()).isEqualTo(5);
        assertThat(app.script.seen(Run.class)).extracting(Run::id).containsExactly(9L, 1L, 2L, 3L, 4L, 5L);
    }

    @Test
    void aRollbackSendsNothing() throws Exception {
        calls.create(1);
        transaction.setRollbackOnly();
        assertThatThrownBy(() -> calls.create(1)).hasMessageContaining("rolling back");

        assertThatThrownBy(transaction::commit).isInstanceOf(RollbackException.class);
        assertThat(sent()).isZero();
    }

    @Test
    void aFailedPublishRollsTheTransactionBack() {
        app.get(Unheard.class).send();

        assertThatThrownBy(transaction::commit)
                .isInstanceOf(RollbackException.class)
                .hasStackTraceContaining("Nothing consumes 'nobody'");
    }

    @Test
    void aFlushThatFailsAfterThePublishSendsNothing() {
        calls.create(1);
        registry.registerInterposedSynchronization(new Synchronization() {
            @Override
            public void beforeCompletion() {
                throw new IllegalStateException("a constraint is violated");
            }

            @Override
            public void afterCompletion(int status) {}
        });

        assertThatThrownBy(transaction::commit).isInstanceOf(RollbackException.class);
        assertThat(sent()).isZero();
    }

    @Test
    void aTransactionHoldsNoMoreThanMaxBuffered() {
        assertThatThrownBy(() -> calls.create(20))
                .isInstanceOf(InvalidMessageException.class)
                .hasMessageContaining("max-buffered");
    }

    @Test
    void aFailureThatOnlyAStageShowsRollsTheTransactionBack() {
        calls.create(1);
        assertThat(calls.createdAsync(new Order(-1), Headers.empty())).isCompletedExceptionally();

        assertThatThrownBy(transaction::commit)
                .isInstanceOf(RollbackException.class)
                .hasStackTraceContaining("was not published");
        assertThat(sent()).isZero();
    }
}
