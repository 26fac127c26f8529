package dev.waybill;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.support.Script;
import dev.waybill.support.Shop.Order;
import dev.waybill.support.TestApp;
import jakarta.annotation.PostConstruct;
import jakarta.annotation.PreDestroy;
import jakarta.annotation.Priority;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.context.Dependent;
import jakarta.enterprise.context.RequestScoped;
import jakarta.inject.Inject;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class MiddlewareTest {
    static final Local<String> USER = Local.named("user");

    @AutoClose
    final TestApp app = new TestApp().with("queue.autostart", "false");

    abstract static class Noting implements DeliveryMiddleware {
        @Inject
        Script script;

        abstract String name();

        @Override
        public void around(DeliveryChain chain) throws Exception {
            script.note(name());
            try {
                chain.proceed();
            } finally {
                script.note("/" + name());
            }
        }
    }

    @ApplicationScoped
    @Priority(20)
    static class Late extends Noting {
        @Override
        String name() {
            return "late";
        }
    }

    @ApplicationScoped
    @Priority(10)
    static class Prompt extends Noting {
        @Override
        String name() {
            return "prompt";
        }
    }

    @RequestScoped
    static class OnClass extends Noting {
        @Override
        String name() {
            return "class";
        }
    }

    @Dependent
    static class Swallowing implements DeliveryMiddleware {
        @Override
        public void around(DeliveryChain chain) {
            try {
                if (chain.message().header("skip") == null) {
                    chain.proceed();
                }
            } catch (Exception ignored) {
                // Middleware may decide that a failure does not matter.
            }
        }
    }

    @ApplicationScoped
    static class Identifies implements DeliveryGuard {
        @Inject
        Script script;

        @Override
        public boolean allows(InboundMessage message) {
            script.note("guard " + new String(message.bytes(), UTF_8));
            String user = message.header("user");
            if ("boom".equals(user)) {
                throw new IllegalStateException();
            }
            message.set(USER, String.valueOf(user));
            return user != null;
        }
    }

    @Guard(Identifies.class)
    abstract static class Guarded {}

    @Dependent
    @Middleware(OnClass.class)
    static class Worker extends Guarded {
        @Inject
        Script script;

        @PostConstruct
        void created() {
            script.note("created");
        }

        @PreDestroy
        void destroyed() {
            script.note("destroyed");
        }

        @EventPattern("a")
        @Middleware(Late.class)
        void handle(MessageContext<Order> message) {
            script.note("handled for " + message.get(USER).orElseThrow());
        }

        @EventPattern("b")
        @Middleware(Swallowing.class)
        void failing(Order order) {
            throw new IllegalStateException();
        }
    }

    private DrainSummary deliver(String pattern, String body, String... headers) {
        app.publish(pattern, body, headers);
        return app.get(Consumers.class).create().drainOnce();
    }

    @BeforeEach
    void start() {
        app.start(Worker.class, Late.class, Prompt.class, OnClass.class, Identifies.class, Swallowing.class);
    }

    @Test
    void theOrderIsGlobalThenClassThenGuardsAndTheWorkerComesLast() {
        deliver("a", "{\"id\":1}", "User", "ada");

        assertThat(app.script.journal())
                .containsExactly(
                        "prompt",
                        "late",
                        "class",
                        "guard {\"id\":1}",
                        "created",
                        "handled for ada",
                        "/class",
                        "/late",
                        "/prompt",
                        "destroyed");
    }

    @Test
    void aDeniedMessageIsNeitherDecodedNorGivenAWorker() {
        deliver("a", "broken");

        assertThat(app.script.journal()).doesNotContain("created");
        assertThat(app.awaitDead("a", 1).get(0).reason()).isEqualTo("denied");
    }

    @Test
    void aThrowingGuardIsAHandlerFailure() {
        assertThat(deliver("a", "{\"id\":1}", "user", "boom")).isEqualTo(new DrainSummary(1, 1, 0, true));
    }

    @Test
    void middlewareCanAckAFailureButCannotSwallowARejection() {
        assertThat(deliver("b", "{\"id\":1}", "user", "ada")).isEqualTo(new DrainSummary(1, 0, 0, true));
        assertThat(deliver("b", "{\"id\":1}", "skip", "yes")).isEqualTo(new DrainSummary(1, 0, 0, true));
        assertThat(deliver("b", "broken", "user", "ada")).isEqualTo(new DrainSummary(1, 0, 1, true));
    }
}
