package dev.waybill.internal.consume;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.internal.dispatch.HandlerTimeout;
import dev.waybill.internal.time.ManualTime;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** A message's time of receipt serves as its number. Threads are tasks that the test runs. */
class WorkerPoolTest implements WorkerPool.Owner {
    final Queue<Runnable> threads = new ArrayDeque<>();
    final List<Long> started = new ArrayList<>();
    final List<Throwable> failures = new ArrayList<>();
    final Newest scheduler = new Newest();
    Consumer<Long> handler = number -> {};
    boolean mayStart = true;
    Error noThread;

    final WorkerPool pool = new WorkerPool(
            2,
            scheduler,
            task -> {
                if (noThread != null) {
                    throw noThread;
                }
                threads.add(task);
            },
            new ManualTime(),
            this);

    private void add(long... numbers) {
        pool.add(LongStream.of(numbers)
                .mapToObj(number -> new HeldMessage(null, number, null))
                .toList());
    }

    @Test
    void aWorkerTakesWhatTheSchedulerChoosesUntilNothingWaits() {
        add(1, 2);
        add(3);
        assertThat(threads).hasSize(1);

        threads.remove().run();

        assertThat(started).containsExactly(3L, 2L, 1L);
        assertThat(scheduler.finished).containsExactly(3L, 2L, 1L);
        assertThat(pool.isIdle()).isTrue();
    }

    @Test
    void aBlockedHandlerHoldsUpNoOtherAndNoMoreThanTheConcurrencyRun() {
        List<Integer> running = new ArrayList<>();
        // While a handler runs, every thread that was asked for gets its turn.
        handler = number -> {
            running.add(pool.workers().size());
            pool.repair();
            for (Runnable next = threads.poll(); next != null; next = threads.poll()) {
                next.run();
            }
        };

        add(1, 2, 3, 4);
        threads.remove().run();

        assertThat(running).containsExactly(1, 2, 2, 2);
        assertThat(scheduler.finished).containsExactly(3L, 2L, 1L, 4L);
    }

    @Test
    void nothingStartsWhileTheOwnerForbidsIt() {
        handler = number -> mayStart = false;

        add(1, 2, 3);
        threads.remove().run();
        threads.remove().run();

        assertThat(started).containsExactly(3L);
        assertThat(pool.removeWaiting()).hasSize(2);
    }

    @Test
    void aWorkerThatFailsGivesUpItsPlace() {
        handler = number -> {
            throw new OutOfMemoryError("on purpose");
        };

        for (int number = 1; number <= 3; number++) {
            add(number);
            threads.remove().run();
        }

        assertThat(failures).hasSize(3);
        assertThat(pool.isIdle()).isTrue();
    }

    @Test
    void aLackOfThreadsShowsAndIsMadeUpFor() {
        noThread = new OutOfMemoryError("unable to create native thread");
        add(1);
        assertThat(pool.starvation()).isSameAs(noThread);

        noThread = null;
        pool.repair();
        threads.remove().run();

        assertThat(started).containsExactly(1L);
        assertThat(pool.starvation()).isNull();
    }

    @Test
    void aThreadThatDiesBeforeItsTaskIsReplaced() {
        add(1);
        threads.clear();

        pool.repair();
        threads.remove().run();

        assertThat(started).containsExactly(1L);
    }

    @Override
    public boolean mayStart() {
        return mayStart;
    }

    @Override
    public void run(List<HeldMessage> batch, HandlerTimeout timeout) {
        started.add(batch.get(0).receivedAt());
        handler.accept(batch.get(0).receivedAt());
    }

    @Override
    public void finished(List<HeldMessage> batch, long nanos) {}

    @Override
    public void fail(Throwable failure) {
        failures.add(failure);
    }

    @Override
    public void wake() {}

    /** Last in, first out, to show that the order is the scheduler's alone. */
    static final class Newest implements Scheduler {
        final ArrayDeque<HeldMessage> waiting = new ArrayDeque<>();
        final List<Long> finished = new ArrayList<>();

        @Override
        public void add(HeldMessage message) {
            waiting.add(message);
        }

        @Override
        public boolean hasNext() {
            return !waiting.isEmpty();
        }

        @Override
        public List<HeldMessage> next() {
            return List.of(waiting.removeLast());
        }

        @Override
        public void finished(List<HeldMessage> batch) {
            finished.add(batch.get(0).receivedAt());
        }

        @Override
        public HeldMessage oldest() {
            return waiting.peek();
        }

        @Override
        public List<HeldMessage> removeAll() {
            List<HeldMessage> all = List.copyOf(waiting);
            waiting.clear();
            return all;
        }
    }
}
