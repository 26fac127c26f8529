package dev.waybill;

import static org.assertj.core.api.Assertions.assertThat;

import com.arjuna.ats.internal.jta.transaction.arjunacore.TransactionSynchronizationRegistryImple;
import dev.waybill.support.Script;
import dev.waybill.support.TestApp;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Stereotype;
import jakarta.inject.Inject;
import jakarta.transaction.RollbackException;
import jakarta.transaction.TransactionSynchronizationRegistry;
import jakarta.transaction.Transactional;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Handlers that mark their JTA transaction for rollback and return, with no inbox. */
class RollbackOnlyTest {
    static final TransactionSynchronizationRegistry REGISTRY = new TransactionSynchronizationRegistryImple();

    @AutoClose
    final TestApp app = new TestApp().withJta().with("queue.retry-delay", "1ms").with("queue.max-attempts", "2");

    /** The payload of each event is the number of its attempts that roll back. */
    static void work(MessageContext<Integer> message) {
        if (message.attempt() <= message.payload()) {
            REGISTRY.setRollbackOnly();
        }
    }

    @Stereotype
    @Transactional
    @Retention(RetentionPolicy.RUNTIME)
    @interface Boundary {}

    @ApplicationScoped
    static class Handlers {
        @Inject
        Stereotyped other;

        @Transactional
        @EventPattern("annotated")
        void annotated(MessageContext<Integer> message) {
            work(message);
        }

        @Middleware(InTransaction.class)
        @EventPattern("wrapped")
        void wrapped(MessageContext<Integer> message) {
            work(message);
        }

        @Transactional
        @EventPattern("outer")
        void outer() {
            other.apart();
        }

        @Transactional
        @MessagePattern("request")
        String request() {
            REGISTRY.setRollbackOnly();
            return "declined";
        }

        void failed(@Observes HandlerFailed event, Script script) {
            script.note(event);
        }
    }

    abstract static class Base {
        @EventPattern("inherited")
        void inherited(MessageContext<Integer> message) {
            work(message);
        }
    }

    @Boundary
    @ApplicationScoped
    static class Stereotyped extends Base {
        @Transactional(Transactional.TxType.REQUIRES_NEW)
        @EventPattern("apart")
        void apart() {
            REGISTRY.setRollbackOnly();
        }
    }

    @ApplicationScoped
    static class InTransaction implements DeliveryMiddleware {
        @Override
        @Transactional
        public void around(DeliveryChain chain) throws Exception {
            chain.proceed();
        }
    }

    @MessageClient
    interface Calls {
        @MessagePattern("request")
        String request();
    }

    @BeforeEach
    void start() {
        app.with("queue.outer.autostart", "false")
                .start(Handlers.class, Stereotyped.class, InTransaction.class, Calls.class);
    }

    @ParameterizedTest
    @ValueSource(strings = {"annotated", "inherited", "wrapped"})
    void eachAttemptThatRollsBackHasFailed(String pattern) {
        app.publish(pattern, "1", "waybill-id", "once");
        app.script.awaitSeen(HandlerFailed.class, 1);
        app.publish(pattern, "2", "waybill-id", "always");

        DeadLetter dead = app.awaitDead(pattern, 1).get(0);

        assertThat(dead.id()).isEqualTo("always");
        assertThat(dead.reason()).isEqualTo(Reasons.ATTEMPTS_EXHAUSTED);
        assertThat(app.script.seen(HandlerFailed.class))
                .hasSize(3)
                .allSatisfy(failed -> assertThat(failed.cause()).isInstanceOf(RollbackException.class));
    }

    @Test
    void anotherHandlerThatIsCalledAsAMethodRollsBackAlone() {
        app.publish("outer", "");

        assertThat(app.get(Consumers.class).create("outer").drainOnce()).isEqualTo(new DrainSummary(1, 0, 0, true));
    }

    @Test
    void aRequestStillGetsItsResult() {
        assertThat(app.get(Calls.class).request()).isEqualTo("declined");
    }
}
