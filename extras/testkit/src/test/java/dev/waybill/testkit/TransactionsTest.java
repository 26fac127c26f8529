package dev.waybill.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.waybill.EventPattern;
import dev.waybill.MessageClient;
import dev.waybill.PermanentFailure;
import jakarta.annotation.Resource;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Event;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.event.TransactionPhase;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Inject;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.Id;
import jakarta.persistence.Persistence;
import jakarta.persistence.PersistenceContext;
import jakarta.persistence.TransactionRequiredException;
import jakarta.transaction.Status;
import jakarta.transaction.TransactionSynchronizationRegistry;
import jakarta.transaction.Transactional;
import jakarta.transaction.UserTransaction;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jboss.weld.junit5.auto.AddBeanClasses;
import org.junit.jupiter.api.Test;

@WaybillTest
@AddBeanClasses(TransactionsTest.Invoicing.class)
class TransactionsTest {
    @Entity(name = "Invoice")
    static class Invoice {
        @Id
        long id;
    }

    @MessageClient
    interface Events {
        @EventPattern("issued")
        void issued(long id);

        @EventPattern("outcome")
        void outcome(String outcome);
    }

    @ApplicationScoped
    static class Invoicing {
        @PersistenceContext(unitName = "shop")
        EntityManager entities;

        @Inject
        Events events;

        @Resource
        TransactionSynchronizationRegistry registry;

        @Inject
        Event<Invoice> stored;

        @Transactional
        @EventPattern("order")
        void order(long id) {
            Invoice invoice = new Invoice();
            invoice.id = id;
            entities.persist(invoice);
            events.issued(id);
            stored.fire(invoice);
            if (id == 0) {
                registry.setRollbackOnly();
            } else if (id < 0) {
                throw new PermanentFailure("negative");
            }
        }

        void committed(@Observes(during = TransactionPhase.AFTER_SUCCESS) Invoice invoice) {
            events.outcome("committed");
        }

        void rolledBack(@Observes(during = TransactionPhase.AFTER_FAILURE) Invoice invoice) {
            events.outcome("rolled back");
        }
    }

    @Inject
    TestBroker broker;

    @Inject
    Events events;

    @Inject
    UserTransaction transaction;

    @PersistenceContext
    EntityManager entities;

    @Produces
    EntityManagerFactory database() {
        return Persistence.createEntityManagerFactory(
                "shop",
                Map.of(
                        "jakarta.persistence.transactionType", "RESOURCE_LOCAL",
                        "jakarta.persistence.jdbc.url", "jdbc:h2:mem:shop",
                        "jakarta.persistence.schema-generation.database.action", "drop-and-create"));
    }

    private List<Long> invoices() {
        return entities.createQuery("select id from Invoice", Long.class).getResultList();
    }

    @Test
    void aCommitStoresAndPublishes() {
        broker.send("order", 1L);
        broker.awaitQuiet();

        assertThat(invoices()).containsExactly(1L);
        assertThat(broker.published("issued", Long.class)).containsExactly(1L);
        assertThat(broker.published("outcome", String.class)).containsExactly("committed");
    }

    @Test
    void aHandlerThatPublishesAndThenThrowsHasDoneNeither() {
        broker.send("order", -1L);
        broker.awaitQuiet();

        assertThat(invoices()).isEmpty();
        assertThat(broker.published("issued")).isEmpty();
        assertThat(broker.published("outcome", String.class)).containsExactly("rolled back");
    }

    @Test
    void aHandlerThatMarksItsTransactionForRollbackIsRetried() {
        broker.send("order", 0L);
        broker.advance(Duration.ofMinutes(1));

        assertThat(broker.published("issued")).isEmpty();
        assertThat(broker.deadLetters("order").get(0).error()).contains("marked for rollback");
    }

    @Test
    void aFlushThatFailsSendsNothing() {
        broker.send("order", 1L);
        broker.send("order", 1L);
        broker.advance(Duration.ofMinutes(1));

        assertThat(broker.published("issued")).hasSize(1);
        assertThat(broker.deadLetters("order")).hasSize(1);
    }

    @Test
    void codeWhoseTransactionHasTimedOutCannotPublish() throws Exception {
        transaction.setTransactionTimeout(1);
        transaction.begin();
        try {
            await().pollInSameThread().until(() -> transaction.getStatus() == Status.STATUS_ROLLEDBACK);

            assertThatThrownBy(() -> events.issued(1)).hasMessageContaining("rolling back");
        } finally {
            transaction.rollback();
            transaction.setTransactionTimeout(0);
        }
    }

    @Test
    void aWriteNeedsATransaction() {
        assertThatThrownBy(() -> entities.persist(new Invoice())).isInstanceOf(TransactionRequiredException.class);
    }
}
