package dev.waybill.internal.threads;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

class BatcherTest implements Batcher.Listener {
    final Queue<Runnable> tasks = new ArrayDeque<>();
    final List<Object> seen = new ArrayList<>();

    @Override
    public void idle() {
        seen.add("idle");
    }

    @Override
    public void failed(Throwable failure) {
        seen.add(failure.getMessage());
        throw new OutOfMemoryError("while reporting");
    }

    @Test
    void whatGathersBeforeAFlushGoesInOneBatchOnOneThread() {
        Batcher<Integer> batcher = new Batcher<>(tasks::add, seen::add, this);

        List.of(1, 2, 3).forEach(batcher::add);
        assertThat(tasks).hasSize(1);
        assertThat(batcher.isIdle()).isFalse();
        tasks.remove().run();

        assertThat(seen).containsExactly(List.of(1, 2, 3), "idle");
        assertThat(batcher.isIdle()).isTrue();
    }

    @Test
    void aFailedFlushIsReportedAndWhatCameMeanwhileStillGoes() {
        AtomicReference<Batcher<Integer>> self = new AtomicReference<>();
        self.set(new Batcher<>(
                tasks::add,
                batch -> {
                    if (batch.contains(1)) {
                        self.get().add(2);
                        throw new OutOfMemoryError("flush");
                    }
                    seen.add(batch);
                },
                this));

        self.get().add(1);
        tasks.remove().run();

        assertThat(seen).containsExactly("flush", List.of(2), "idle");
        assertThat(tasks).isEmpty();
    }

    @Test
    void withNoThreadTheCallerFlushes() {
        Executor none = task -> {
            throw new OutOfMemoryError("unable to create native thread");
        };

        new Batcher<Integer>(none, seen::add, this).add(1);

        assertThat(seen).containsExactly(List.of(1), "idle");
    }

    @Test
    void itemsThatComeDuringTheWaitJoinTheBatch() {
        AtomicReference<Batcher<Integer>> self = new AtomicReference<>();
        self.set(new Batcher<>(
                tasks::add, seen::add, this, gathered -> self.get().add(gathered.getAsInt() + 1)));

        self.get().add(1);
        tasks.remove().run();

        assertThat(seen).containsExactly(List.of(1, 2), "idle");
    }
}
