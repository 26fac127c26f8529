package dev.waybill.internal.consume;

import dev.waybill.internal.time.Timekeeper;
import java.util.function.IntSupplier;

/**
 * Delays a batch of acknowledgements for up to four milliseconds while no handler would idle for it. A broker spends far
 * more on each batch than on each message in it.
 */
final class AckCoalescer {
    private static final long PAUSE_NANOS = 1_000_000;
    private static final int MAX_PAUSES = 4;

    private final IntSupplier currentWindow;
    private final int slots;
    private final Timekeeper time;

    /** {@code slots} is how many messages can run at once. */
    AckCoalescer(IntSupplier currentWindow, int slots, Timekeeper time) {
        this.currentWindow = currentWindow;
        this.slots = slots;
        this.time = time;
    }

    /** The held messages include those whose acknowledgements have gathered. */
    void await(IntSupplier gathered, IntSupplier held) {
        for (int pauses = 0; pauses < MAX_PAUSES && mayWait(gathered.getAsInt(), held.getAsInt()); pauses++) {
            time.pause(PAUSE_NANOS);
        }
    }

    private boolean mayWait(int gathered, int held) {
        int window = currentWindow.getAsInt();
        boolean handlersHaveWork = held - gathered > slots;
        boolean readerHasRoom = held * 2 < window;
        return gathered * 4 < window && (handlersHaveWork || readerHasRoom);
    }
}
