package dev.waybill.soak;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.time.Duration;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import org.jspecify.annotations.Nullable;

/** Times the return of consumers and publisher, from its own creation. It has a thread, since the run may be restarting a node. */
final class Recovery implements AutoCloseable {
    private static final int LOOK_MILLIS = 25;

    private final Ledger ledger;
    private final int firstsRuns;
    private final int secondsRuns;
    private final int staleRuns;
    private final int confirmed;
    private final boolean needsBoth;
    private final long start = System.nanoTime();
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
    private volatile @Nullable Duration untilFirst;
    private volatile @Nullable Duration untilBoth;
    private volatile @Nullable Duration untilConfirm;

    /** @param held the runs of both consumers together once they have handled all that they may have held */
    Recovery(Ledger ledger, int held, boolean needsBoth) {
        this.needsBoth = needsBoth;
        this.ledger = ledger;
        firstsRuns = ledger.runs(0);
        secondsRuns = ledger.runs(1);
        staleRuns = Math.max(held, firstsRuns + secondsRuns);
        confirmed = ledger.get(Ledger.Gauge.CONFIRMED);
        var unused = timer.scheduleWithFixedDelay(this::look, 0, LOOK_MILLIS, MILLISECONDS);
    }

    boolean isComplete() {
        return untilBoth != null && untilConfirm != null;
    }

    Duration untilFirst() {
        return requireNonNull(untilFirst);
    }

    Duration untilBoth() {
        return requireNonNull(untilBoth);
    }

    Duration untilConfirm() {
        return requireNonNull(untilConfirm);
    }

    @Override
    public void close() {
        timer.shutdownNow();
    }

    private void look() {
        int first = ledger.runs(0);
        int second = ledger.runs(1);
        Duration elapsed = Duration.ofNanos(System.nanoTime() - start);
        if (untilFirst == null && first + second > staleRuns) {
            untilFirst = elapsed;
        }
        if (untilFirst != null && untilBoth == null && (!needsBoth || (first > firstsRuns && second > secondsRuns))) {
            untilBoth = elapsed;
        }
        if (untilConfirm == null && ledger.get(Ledger.Gauge.CONFIRMED) > Math.min(confirmed, ledger.events() - 1)) {
            untilConfirm = elapsed;
        }
        // A trickle, so that the consumer which returns last still finds an event.
        if (ledger.count(ledger.get(Ledger.Gauge.ALLOWED) - 1, Ledger.Mark.SENT) > 0) {
            ledger.allow(1);
        }
    }
}
