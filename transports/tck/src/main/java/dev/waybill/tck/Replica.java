package dev.waybill.tck;

import static dev.waybill.tck.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.Consumers;
import dev.waybill.DeadLetter;
import dev.waybill.DeadLetters;
import dev.waybill.EventConsumer;
import dev.waybill.QueueInfo;
import dev.waybill.Queues;
import dev.waybill.TransportUnsupportedException;
import dev.waybill.Undeliverable;
import dev.waybill.spi.Capabilities;
import dev.waybill.tck.app.Application;
import java.util.List;
import java.util.concurrent.FutureTask;

/** One running application of a {@link Service}. */
final class Replica {
    private final Application application;
    private final Journal journal;
    private final Capabilities capabilities;

    Replica(Application application, Journal journal, Capabilities capabilities) {
        this.application = application;
        this.journal = journal;
        this.capabilities = capabilities;
    }

    Application application() {
        return application;
    }

    Journal journal() {
        return journal;
    }

    DeadLetters deadLetters() {
        return application.get(DeadLetters.class);
    }

    Queues queues() {
        return application.get(Queues.class);
    }

    void awaitState(String queue, QueueInfo.State state) {
        await().untilAsserted(() -> assertThat(queues().get(queue).state()).isEqualTo(state));
    }

    /** A new handle on all event queues. */
    EventConsumer consumer() {
        return application.get(Consumers.class).create();
    }

    void stop() {
        application.close();
    }

    /** Lets handlers through the gate only once the stop is waiting for them, and returns when it has ended. */
    void stopThenOpen(Gate gate) {
        FutureTask<Void> stop = new FutureTask<>(this::stop, null);
        Thread stopper = new Thread(stop, "stopper");
        stopper.start();
        // Readiness may drop a moment before intake stops; the timed wait is the one on the grace period.
        await().until(() ->
                stop.isDone() || (!application.isReady() && stopper.getState() == Thread.State.TIMED_WAITING));
        assertThat(stop).as("a stop with handlers running").isNotDone();
        gate.open();
        assertThat(stop).succeedsWithin(Patience.LIMIT);
    }

    /** The calls of handlers so far, in the order they began. */
    List<Call> calls() {
        return journal.calls();
    }

    /** The text of the note in each of {@link #calls()}. */
    List<String> texts() {
        return calls().stream().map(Call::text).toList();
    }

    List<Call> awaitCalls(int count) {
        await().untilAsserted(
                        () -> assertThat(calls().size()).as("handler calls").isGreaterThanOrEqualTo(count));
        return calls();
    }

    /** Waits for a call with this note, and returns {@link #texts()}. */
    List<String> awaitText(String text) {
        await().untilAsserted(() -> assertThat(texts()).contains(text));
        return texts();
    }

    /**
     * Waits for exactly this many dead letters. A transport that keeps none must refuse to list them, and must have
     * handed them to the {@link Undeliverable} observer.
     */
    List<Rejected> awaitRejected(String pattern, int count) {
        await().untilAsserted(
                        () -> assertThat(journal.deaths()).as("rejected events").isGreaterThanOrEqualTo(count));
        List<Rejected> rejected = rejected(pattern);
        assertThat(rejected).hasSize(count);
        return rejected;
    }

    /** The dead letters now, or what stands in for them. */
    List<Rejected> rejected(String pattern) {
        if (capabilities.deadLetter()) {
            List<DeadLetter> letters =
                    deadLetters().list(pattern, DeadLetters.MAX_PAGE_SIZE).letters();
            return letters.stream().map(Rejected::of).toList();
        }
        assertThatThrownBy(() -> deadLetters().list(pattern, 1)).isInstanceOf(TransportUnsupportedException.class);
        return journal.undeliverable().stream().flatMap(Rejected::of).toList();
    }
}
