package dev.waybill.spi;

import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Logs one kind of recurring trouble at most once in 30 seconds. */
public final class ThrottledLog {
    private static final long PERIOD = TimeUnit.SECONDS.toNanos(30);

    private final Logger log;
    private long nextAt = System.nanoTime();
    private long skipped;

    /** Each instance stands for one kind of trouble. */
    public ThrottledLog(Logger log) {
        this.log = log;
    }

    /** Logs a warning, or only counts it if the last was too recent. It never throws. */
    public synchronized void warn(Supplier<String> message) {
        long now = System.nanoTime();
        if (now - nextAt < 0) {
            skipped++;
            return;
        }
        try {
            log.log(Level.WARNING, (skipped == 0 ? "" : "(after " + skipped + " more like it) ") + message.get());
            nextAt = now + PERIOD;
            skipped = 0;
        } catch (RuntimeException | Error e) {
            // Callers are recovering from a failure, perhaps on a full heap, and must get to finish that.
            skipped++;
        }
    }
}
