package dev.waybill.internal.consume;

import dev.waybill.internal.dispatch.Received;
import dev.waybill.internal.dispatch.Watch;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One worker's current callback, and the right to interrupt it. */
final class Slot implements Watch {
    private final Thread thread = Thread.currentThread();
    private @Nullable Received running;
    private long since;
    private Cut cut = Cut.NONE;

    synchronized void begin(Received message, long now) {
        running = message;
        since = now;
        cut = Cut.NONE;
    }

    @Override
    public synchronized Cut end() {
        running = null;
        var unused = Thread.interrupted();
        return cut;
    }

    @Override
    public synchronized Cut cut() {
        return cut;
    }

    synchronized void enforce(long now, long timeoutNanos) {
        if (running != null && cut == Cut.NONE && now - since >= timeoutNanos) {
            interrupt(Cut.TIMED_OUT);
        }
    }

    /** Interrupts the callback, if there is one, and names it. */
    synchronized Optional<String> abandon() {
        if (running != null) {
            interrupt(Cut.ABANDONED);
        }
        return name();
    }

    /** Names the callback if it has ignored its timeout. */
    synchronized Optional<String> stuck() {
        return cut == Cut.TIMED_OUT ? name() : Optional.empty();
    }

    private Optional<String> name() {
        return Optional.ofNullable(running).map(message -> message.handlerName() + " on " + message);
    }

    @SuppressWarnings("Interruption") // The lock ties it to the callback that it is meant for.
    private void interrupt(Cut why) {
        cut = why;
        thread.interrupt();
    }
}
