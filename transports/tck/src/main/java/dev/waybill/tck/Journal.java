package dev.waybill.tck;

import dev.waybill.BroadcastGap;
import dev.waybill.DeadLettered;
import dev.waybill.HandlerFailed;
import dev.waybill.MessageContext;
import dev.waybill.Undeliverable;
import jakarta.enterprise.context.Dependent;
import jakarta.enterprise.event.Observes;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;

/** What happened inside one replica. Every handler of the suite passes its message to {@link #handle}. */
final class Journal {
    private final Script script;
    private final Queue<Call> calls = new ConcurrentLinkedQueue<>();
    private final Queue<HandlerFailed> failures = new ConcurrentLinkedQueue<>();
    private final Queue<DeadLettered> deadLettered = new ConcurrentLinkedQueue<>();
    private final Queue<Undeliverable> undeliverable = new ConcurrentLinkedQueue<>();

    private final Queue<BroadcastGap> gaps = new ConcurrentLinkedQueue<>();
    private final AtomicInteger finished = new AtomicInteger();

    Journal(Script script) {
        this.script = script;
    }

    void handle(MessageContext<?> message) throws Exception {
        Call call = Call.of(message);
        calls.add(call);
        script.run(call);
        finished.incrementAndGet();
    }

    /** How many calls have returned. */
    int finished() {
        return finished.get();
    }

    List<Call> calls() {
        return List.copyOf(calls);
    }

    List<HandlerFailed> failures() {
        return List.copyOf(failures);
    }

    List<BroadcastGap> gaps() {
        return List.copyOf(gaps);
    }

    List<Undeliverable> undeliverable() {
        return List.copyOf(undeliverable);
    }

    /** How many events were announced as dead, whether or not the transport could keep them. */
    long deaths() {
        return deadLettered.size()
                + undeliverable.stream().flatMap(Rejected::of).count();
    }

    @Dependent
    static class Observers {
        void failed(@Observes HandlerFailed event, Journal journal) {
            journal.failures.add(event);
        }

        void deadLettered(@Observes DeadLettered event, Journal journal) {
            journal.deadLettered.add(event);
        }

        void gap(@Observes BroadcastGap event, Journal journal) {
            journal.gaps.add(event);
        }

        void undeliverable(@Observes Undeliverable event, Journal journal) {
            journal.undeliverable.add(event);
        }
    }
}
