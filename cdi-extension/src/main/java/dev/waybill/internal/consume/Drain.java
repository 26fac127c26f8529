package dev.waybill.internal.consume;

import dev.waybill.DrainSummary;
import dev.waybill.internal.time.Timekeeper;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** One bounded pass over some queues. */
final class Drain {
    private final Timekeeper time;
    private final long deadline;
    private final SettlementCounts tally = new SettlementCounts();
    private final List<QueueRun> runs;
    private volatile boolean stopped;

    Drain(List<ActiveQueue> queues, Duration budget, Timekeeper time) {
        this.time = time;
        deadline = time.nanoTime() + Math.min(TimeUnit.NANOSECONDS.convert(budget), Long.MAX_VALUE / 4);
        runs = queues.stream()
                .map(queue -> new QueueRun(queue, tally, this::spent))
                .toList();
    }

    List<QueueRun> runs() {
        return runs;
    }

    void stop() {
        stopped = true;
        runs.forEach(QueueRun::stop);
    }

    DrainSummary run() {
        // The alarm only wakes the reader to release what waits; workers read the clock themselves.
        Timekeeper.Alarm alarm = time.schedule(deadline - time.nanoTime(), this::stop);
        boolean empty = false;
        try {
            empty = walk();
        } finally {
            alarm.cancel();
            stop();
            runs.forEach(QueueRun::finish);
        }
        return tally.summary(empty);
    }

    /** Goes round until a whole round finds nothing, since handlers may feed queues that came earlier. */
    private boolean walk() {
        List<QueueRun> working = new ArrayList<>(runs);
        boolean worked = true;
        while (worked && !stopped && !spent()) {
            worked = false;
            long share = (deadline - time.nanoTime()) / Math.max(1, working.size());
            for (QueueRun run : List.copyOf(working)) {
                long turnEnds = time.nanoTime() + share;
                QueueRun.Turn turn = run.turn(() -> time.nanoTime() - turnEnds >= 0);
                worked |= turn == QueueRun.Turn.WORKED;
                if (turn == QueueRun.Turn.FAULT) {
                    working.remove(run);
                }
            }
        }
        return !worked && working.size() == runs.size();
    }

    private boolean spent() {
        return time.nanoTime() - deadline >= 0;
    }
}
