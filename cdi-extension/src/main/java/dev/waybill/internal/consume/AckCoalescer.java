package dev.waybill.internal.consume;

import dev.waybill.internal.time.Timekeeper;
import java.util.function.IntSupplier;

/**
 * Delays a batch of acknowledgements for up to four milliseconds while no handler would idle for it. A broker spends far
 * more on each batch than on each message in it.
 */
final class AckCoalescer {
    private static final long PAUSE_NANOS = 1_000_000;
    private static final int MAX_PAUSES = Integer.getInteger("x.acks", 4);

    private final WindowSizer sizer;
    private final Timekeeper time;

    AckCoalescer(WindowSizer sizer, Timekeeper time) {
        this.sizer = sizer;
        this.time = time;
    }

    /** The held messages include those whose acknowledgements have gathered. */
    void await(IntSupplier gathered, IntSupplier held) {
        for (int pauses = 0; pauses < MAX_PAUSES && mayWait(gathered.getAsInt(), held.getAsInt()); pauses++) {
            time.pause(PAUSE_NANOS);
        }
    }

    private boolean mayWait(int gathered, int held) {
        int window = sizer.window();
        boolean handlersHaveWork = held - gathered > sizer.slots();
        boolean readerHasRoom = held * 2 < window;
        return gathered * 4 < window && (handlersHaveWork || readerHasRoom);
    }
}
