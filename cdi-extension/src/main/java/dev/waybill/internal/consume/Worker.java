package dev.waybill.internal.consume;

import dev.waybill.internal.dispatch.HandlerTimeout;
import dev.waybill.internal.dispatch.ReceivedMessage;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A thread of a {@link WorkerPool}, with the callback that it runs. An interrupt reaches that callback and no later one. */
final class Worker implements HandlerTimeout {
    private final Thread thread = Thread.currentThread();
    private @Nullable ReceivedMessage running;
    private long since;
    private Interruption interruption = Interruption.NONE;

    synchronized void begin(ReceivedMessage message, long now) {
        running = message;
        since = now;
        interruption = Interruption.NONE;
    }

    @Override
    public synchronized Interruption end() {
        running = null;
        var unused = Thread.interrupted();
        return interruption;
    }

    @Override
    public synchronized Interruption interruption() {
        return interruption;
    }

    synchronized void enforce(long now, long timeoutNanos) {
        if (running != null && interruption == Interruption.NONE && now - since >= timeoutNanos) {
            interrupt(Interruption.TIMED_OUT);
        }
    }

    /** Interrupts the callback, if there is one, and names it. */
    synchronized Optional<String> abandon() {
        if (running != null) {
            interrupt(Interruption.ABANDONED);
        }
        return name();
    }

    /** Names the callback if it has ignored its timeout. */
    synchronized Optional<String> stuck() {
        return interruption == Interruption.TIMED_OUT ? name() : Optional.empty();
    }

    private Optional<String> name() {
        return Optional.ofNullable(running).map(message -> message.handlerName() + " on " + message);
    }

    @SuppressWarnings("Interruption") // The lock ties it to the callback that it is meant for.
    private void interrupt(Interruption why) {
        interruption = why;
        thread.interrupt();
    }
}
