package dev.waybill;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.support.Script;
import dev.waybill.support.Shop.Order;
import dev.waybill.support.TestApp;
import jakarta.annotation.security.RolesAllowed;
import jakarta.annotation.security.RunAs;
import jakarta.enterprise.concurrent.Asynchronous;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.context.Dependent;
import jakarta.enterprise.context.SessionScoped;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.event.TransactionPhase;
import jakarta.enterprise.inject.Produces;
import jakarta.enterprise.inject.Typed;
import jakarta.inject.Inject;
import jakarta.interceptor.InterceptorBinding;
import jakarta.interceptor.Interceptors;
import jakarta.transaction.TransactionSynchronizationRegistry;
import jakarta.transaction.Transactional;
import java.io.Serializable;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionStage;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The standard annotations that would be ignored, or break a guarantee, and so fail deployment. */
class StandardAnnotationsTest {
    @AutoClose
    final TestApp app = new TestApp().with("transports", "db").with("transport.db.url", "memory:");

    @InterceptorBinding
    @Retention(RetentionPolicy.RUNTIME)
    @interface Audited {}

    interface Api {
        @Audited
        @EventPattern("on-interface")
        void onInterface();
    }

    @ApplicationScoped
    static class Faulty implements Api {
        @Override
        public void onInterface() {}

        @Asynchronous
        @EventPattern("unawaited")
        void unawaited() {}

        @Asynchronous
        @EventPattern("inbox.async")
        CompletionStage<Void> leavesTheInbox() {
            return null;
        }

        @Transactional(Transactional.TxType.MANDATORY)
        @EventPattern("mandatory")
        void mandatory() {}

        @Transactional(Transactional.TxType.REQUIRES_NEW)
        @EventPattern("inbox.apart")
        void apart() {}
    }

    @SessionScoped
    @RunAs("admin")
    static class ForTheWeb implements Serializable {
        private static final long serialVersionUID = 1L;

        @EventPattern("session")
        void session() {}
    }

    @Typed(Runnable.class)
    @ApplicationScoped
    static class Hidden implements Runnable {
        @EventPattern("hidden")
        void hidden() {}

        @Override
        public void run() {}
    }

    static class Made {
        Made(int unused) {}

        @Audited
        @EventPattern("made")
        void made() {}
    }

    @Dependent
    static class Maker {
        @Produces
        Made made = new Made(0);
    }

    @MessageClient
    interface Calls {
        @Asynchronous
        @EventPattern("escaping")
        CompletionStage<Void> escaping();

        @RolesAllowed("admin")
        @EventPattern("secured")
        void secured();

        @Interceptors(Object.class)
        @EventPattern("listed")
        void listed();

        @Guard(DeliveryGuard.class)
        @EventPattern("guarded")
        void guarded();
    }

    @Test
    void eachIsReportedWithItsFix() {
        app.with("queue.inbox.async.inbox", "db").with("queue.inbox.apart.inbox", "db");

        assertThat(app.failure(Faulty.class, ForTheWeb.class, Hidden.class, Maker.class, Calls.class))
                .contains(
                        "onInterface(): has @Audited in Api, which an overriding method does not inherit",
                        "unawaited(): is @Asynchronous, so its message would be settled before it has run",
                        "leavesTheInbox(): is @Asynchronous, so it would leave the transaction",
                        "mandatory(): has the transaction attribute MANDATORY",
                        "apart(): has the transaction attribute REQUIRES_NEW, so its writes would not commit with its inbox",
                        "session(): is on a @SessionScoped bean",
                        "session(): has @RunAs, which only a session bean obeys",
                        "list its class in @Typed",
                        "made(): has @Audited, but no interceptor applies to what a producer returns",
                        "escaping(): is @Asynchronous, so its event would escape the caller's transaction",
                        "secured(): has @RolesAllowed, which nothing enforces on a client",
                        "listed(): has @Interceptors, which does nothing on a client",
                        "guarded(): has @Guard, which does nothing on a client");
    }

    @ApplicationScoped
    static class Attributes {
        @Inject
        Script script;

        @Inject
        TransactionSynchronizationRegistry registry;

        @Transactional(Transactional.TxType.MANDATORY)
        @EventPattern("inbox.mandatory")
        void mandatory() {
            script.note(registry.getTransactionKey() != null);
        }

        @Transactional(Transactional.TxType.NEVER)
        @EventPattern("never")
        void never() {
            script.note(registry.getTransactionKey() != null);
        }
    }

    @Test
    void anInboxOnMemoryStillGivesItsHandlerATransaction() {
        app.withJta().with("queue.inbox.mandatory.inbox", "db").start(Attributes.class);

        app.publish("inbox.mandatory", "");
        app.script.awaitSeen(Boolean.class, 1);
        app.publish("never", "");

        assertThat(app.script.awaitSeen(Boolean.class, 2)).containsExactly(true, false);
    }

    @ApplicationScoped
    static class Observing {
        void failed(@Observes(during = TransactionPhase.AFTER_FAILURE) Order order, Callable<Thread> noSuchBean) {}
    }

    @Test
    void theContainerStillChecksTheParametersOfAnObserverOfRollbacks() {
        assertThat(app.with("consume", null).failure(Observing.class)).contains("Callable");
    }
}
