package dev.waybill.tck;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.EventPattern;
import dev.waybill.MessageContext;
import jakarta.annotation.PreDestroy;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.context.RequestScoped;
import jakarta.inject.Inject;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.Test;

/** Every delivery has a request context of its own. */
interface ScopeTests {
    @Test
    default void eachAttemptGetsAFreshRequestScopedBeanThatIsDestroyedOnce(Stage stage) {
        Gate gate = stage.gate();
        Tally tally = new Tally();
        Replica replica = stage.service("billing", ScopedHandler.class, Workspace.class)
                .instance(Tally.class, tally)
                .queues("concurrency", 4)
                .running(Script.failWhen(call -> call.attempt() == 1).after(gate))
                .start();
        int events = 20;
        int attempts = stage.capabilities().redelivery() ? 2 * events : events;

        stage.client(Notes.class).sendAll(Note.texts("n", events));
        replica.awaitCalls(4);
        assertThat(tally.destroyed).isEmpty();
        gate.open();

        replica.awaitCalls(attempts);
        replica.stop();
        assertThat(tally.used).hasSize(attempts).doesNotHaveDuplicates();
        assertThat(tally.destroyed).containsExactlyInAnyOrderElementsOf(tally.used);
        assertThat(replica.journal().undeliverable()).hasSize(2 * events - attempts);
    }

    final class Tally {
        private final Queue<UUID> used = new ConcurrentLinkedQueue<>();
        private final Queue<UUID> destroyed = new ConcurrentLinkedQueue<>();
    }

    @RequestScoped
    class Workspace {
        private final UUID id = UUID.randomUUID();

        @Inject
        Tally tally;

        void use() {
            tally.used.add(id);
        }

        @PreDestroy
        void destroy() {
            tally.destroyed.add(id);
        }
    }

    @ApplicationScoped
    class ScopedHandler {
        @Inject
        Workspace workspace;

        @EventPattern(Notes.PATTERN)
        void on(MessageContext<Note> message, Journal journal) throws Exception {
            workspace.use();
            journal.handle(message);
        }
    }
}
