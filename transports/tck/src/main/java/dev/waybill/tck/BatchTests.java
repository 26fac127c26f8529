package dev.waybill.tck;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.Batch;
import dev.waybill.EventPattern;
import dev.waybill.MessageContext;
import jakarta.enterprise.context.ApplicationScoped;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

/** A batch settles together, and a poison event takes no neighbour with it. */
interface BatchTests {
    @Test
    default void batchesKeepQueueOrderWithinTheirSize(Stage stage) {
        Gate gate = stage.gate();
        Sizes sizes = new Sizes();
        Replica replica = stage.service("billing", Handler.class)
                .instance(Sizes.class, sizes)
                .queues("batch-size", 10)
                .running(Script.SUCCEED.after(gate))
                .start();
        Notes notes = stage.client(Notes.class);
        List<String> texts = Note.texts("n", 300);
        notes.send(texts.get(0));
        replica.awaitCalls(1);

        notes.sendAll(texts.subList(1, 300));
        gate.open();

        replica.awaitCalls(300);
        assertThat(replica.texts()).isEqualTo(texts);
        assertThat(sizes.seen).startsWith(1).anyMatch(size -> size > 1).allMatch(size -> size <= 10);
    }

    @Test
    default void aPoisonEventEndsAloneAndItsNeighboursAreHandled(Stage stage) {
        if (Refusals.ofRetries(stage)) {
            return;
        }
        Sizes sizes = new Sizes();
        Replica replica = stage.service("billing", Handler.class)
                .instance(Sizes.class, sizes)
                .manual()
                .running(Script.failWhen(call -> call.text().equals("n1")))
                .start();
        stage.client(Notes.class).sendAll(Note.texts("n", 20));

        replica.consumer().start();

        assertThat(replica.awaitRejected(Notes.PATTERN, 1).get(0).body()).isEqualTo(Note.json("n1"));
        Patience.await().untilAsserted(() -> assertThat(sizes.handled).hasSize(19));
        assertThat(sizes.handled).doesNotHaveDuplicates().doesNotContain("n1");
        assertThat(sizes.retried).containsOnly(1);
    }

    final class Sizes {
        private final List<Integer> seen = new CopyOnWriteArrayList<>();
        private final List<Integer> retried = new CopyOnWriteArrayList<>();
        private final List<String> handled = new CopyOnWriteArrayList<>();
    }

    @ApplicationScoped
    class Handler {
        @EventPattern(Notes.PATTERN)
        void on(Batch<Note> batch, Journal journal, Sizes sizes) throws Exception {
            sizes.seen.add(batch.size());
            if (batch.messages().stream().anyMatch(message -> message.attempt() > 1)) {
                sizes.retried.add(batch.size());
            }
            for (MessageContext<Note> message : batch.messages()) {
                journal.handle(message);
            }
            batch.forEach(note -> sizes.handled.add(note.text()));
        }
    }
}
