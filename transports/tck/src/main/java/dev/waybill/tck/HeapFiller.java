package dev.waybill.tck;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Plays other code in the application that takes all of the heap, and then lets go of it. */
final class HeapFiller {
    private static volatile Object @Nullable [] hoard;

    private HeapFiller() {}

    /** It goes on taking whatever other threads free, so that their allocations fail too. */
    static void fillFor(Duration time) {
        long end = System.nanoTime() + time.toNanos();
        int size = 1 << 16;
        while (System.nanoTime() - end < 0) {
            try {
                Object[] next = new Object[size];
                next[0] = hoard;
                hoard = next;
            } catch (OutOfMemoryError full) {
                size = Math.max(2, size / 16);
            }
        }
        hoard = null;
    }
}
