package dev.waybill;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.support.Script;
import dev.waybill.support.TestApp;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class HeaderPropagationTest {
    @AutoClose
    final TestApp app = new TestApp().with("propagate-headers", "tenant, Correlation-Id");

    @MessageClient
    interface Calls {
        @EventPattern("caused")
        void caused();

        @EventPattern("caused")
        void causedFor(@Header("TENANT") String tenant);

        @MessagePattern("lookup")
        CompletionStage<String> lookUp();
    }

    @ApplicationScoped
    static class Handlers {
        final CountDownLatch attached = new CountDownLatch(1);

        @Inject
        Calls calls;

        @Inject
        Script script;

        @EventPattern("plain")
        void plain() {
            calls.caused();
        }

        @EventPattern("explicit")
        void explicit() {
            calls.causedFor("other");
        }

        @EventPattern("staged")
        CompletionStage<Void> staged() {
            CompletionStage<Void> stage = calls.lookUp().thenAccept(tenant -> {
                script.note(List.of(tenant));
                calls.caused();
            });
            attached.countDown();
            return stage;
        }

        @EventPattern("batch")
        void batch(Batch<Integer> batch) {
            script.note(batch.payloads());
            calls.caused();
        }

        @MessagePattern("lookup")
        String lookUp(@Header("tenant") String tenant) throws InterruptedException {
            attached.await();
            return tenant;
        }

        @EventPattern("caused")
        void caused(
                @Header("tenant") Optional<String> tenant,
                @Header("correlation-id") Optional<String> correlation,
                @Header("secret") Optional<String> secret) {
            script.note(tenant.orElse("-") + " " + correlation.orElse("-") + " " + secret.orElse("-"));
        }
    }

    @Test
    void theListedHeadersReachWhatAMessageCausesAndNothingLater() {
        app.start(Handlers.class, Calls.class);

        app.publish("plain", "", "Tenant", "acme", "correlation-id", "c1", "secret", "s");
        app.publish("plain", "");

        assertThat(app.script.awaitSeen(String.class, 2)).containsExactly("acme c1 -", "- - -");
    }

    @Test
    void aHeaderThatTheCallerSetsWins() {
        app.start(Handlers.class, Calls.class).publish("explicit", "", "tenant", "acme", "correlation-id", "c1");

        assertThat(app.script.awaitSeen(String.class, 1)).containsExactly("other c1 -");
    }

    @Test
    void theyReachARequestAndTheCallbacksOfItsStage() {
        app.start(Handlers.class, Calls.class).publish("staged", "", "tenant", "acme");

        assertThat(app.script.awaitSeen(String.class, 1)).containsExactly("acme - -");
        assertThat(app.script.journal()).contains(List.of("acme"));
    }

    @Test
    void aBatchHoldsOnlyMessagesThatAgree() {
        app.with("queue.batch.autostart", "false").start(Handlers.class, Calls.class);
        app.publish("batch", "1", "tenant", "acme");
        app.publish("batch", "2", "tenant", "acme");
        app.publish("batch", "3", "tenant", "globex");

        app.get(Consumers.class).create("batch").drainOnce();

        assertThat(app.script.awaitSeen(String.class, 2)).containsExactly("acme - -", "globex - -");
        assertThat(app.script.journal()).contains(List.of(1, 2), List.of(3));
    }

    @Test
    void aReservedNameFailsDeployment() {
        assertThat(app.with("propagate-headers", "waybill-id").failure(Handlers.class, Calls.class))
                .contains("waybill.propagate-headers", "waybill-id");
    }
}
