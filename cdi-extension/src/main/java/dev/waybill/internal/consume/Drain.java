package dev.waybill.internal.consume;

import dev.waybill.DrainSummary;
import dev.waybill.internal.threads.Supervisor;
import dev.waybill.internal.time.Timekeeper;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** One bounded pass over some event queues, which take turns. */
final class Drain implements ConsumerTask {
    private enum Turn {
        EMPTY,
        WORKED,
        /** It has failed, is paused, has another owner or is held up, and gets no further turn. */
        FAILED
    }

    private final Timekeeper time;
    private final long deadline;
    private final SettlementCounts counts = new SettlementCounts();
    private final List<QueueReader> readers;
    private final Runnable closing = this::closeReaders;
    private volatile boolean stopped;
    private volatile boolean empty;

    Drain(List<ActiveQueue> queues, Duration budget, Timekeeper time) {
        this.time = time;
        deadline = time.nanoTime() + Math.min(TimeUnit.NANOSECONDS.convert(budget), Long.MAX_VALUE / 4);
        readers = queues.stream()
                .map(queue -> queue.newReader(
                        counts, () -> isActive() && !queue.pausedByOperator().get()))
                .toList();
    }

    /** Final once {@link #run} has returned. */
    DrainSummary summary() {
        return counts.summary(empty);
    }

    @Override
    public void run() {
        Timekeeper.Alarm alarm = Timekeeper.Alarm.NONE;
        try {
            // The alarm only wakes this thread to release what waits. Workers read the clock themselves.
            alarm = time.schedule(deadline - time.nanoTime(), this::stop);
            empty = takeTurns();
        } finally {
            stopped = true;
            Supervisor.retryUntilDone(closing);
            alarm.cancel();
        }
    }

    /** A drain does not come back after a pause. */
    @Override
    public void follow(Pause pause) {
        if (pause == Pause.ALL) {
            stop();
        } else {
            readers.forEach(QueueReader::interruptRead);
        }
    }

    @Override
    public boolean isAtRest() {
        return false;
    }

    @Override
    public void stop() {
        stopped = true;
        readers.forEach(QueueReader::interruptRead);
    }

    @Override
    public List<String> abandon() {
        return readers.stream().flatMap(reader -> reader.abandon().stream()).toList();
    }

    @Override
    public void repair() {
        readers.forEach(QueueReader::repair);
    }

    @Override
    public Optional<QueueStatus> status() {
        return Optional.empty();
    }

    /** Goes on until a whole round finds nothing, since a handler may publish to a queue that has had its turn. */
    private boolean takeTurns() {
        List<QueueReader> working = new ArrayList<>(readers);
        boolean worked = true;
        while (worked && isActive()) {
            worked = false;
            long share = (deadline - time.nanoTime()) / Math.max(1, working.size());
            for (QueueReader reader : List.copyOf(working)) {
                Turn turn = turn(reader, time.nanoTime() + share);
                worked |= turn == Turn.WORKED;
                if (turn == Turn.FAILED) {
                    working.remove(reader);
                }
            }
        }
        return !worked && working.size() == readers.size();
    }

    /** Reads until nothing is due or the turn has ended, and waits until what it read has settled. */
    private Turn turn(QueueReader reader, long endsAt) {
        if (!isActive()) {
            return Turn.WORKED;
        }
        try {
            if (reader.current() == null && reader.queue.isGone()) {
                return Turn.EMPTY;
            }
            if (reader.queue.pausedByOperator().get() || !reader.open()) {
                reader.close();
                return Turn.FAILED;
            }
            boolean worked = false;
            while (reader.wanted.getAsBoolean() && !(worked && time.nanoTime() - endsAt >= 0) && reader.read(false)) {
                worked = true;
            }
            reader.awaitSettled();
            if (worked || !reader.wanted.getAsBoolean()) {
                return Turn.WORKED;
            }
            return reader.isHeldUp() ? Turn.FAILED : Turn.EMPTY;
        } catch (RuntimeException | Error e) {
            reader.discardSource(e);
            return Turn.FAILED;
        }
    }

    private void closeReaders() {
        for (QueueReader reader : readers) {
            try {
                reader.close();
            } catch (RuntimeException | Error e) {
                reader.discardSource(e);
                reader.close();
            }
        }
    }

    private boolean isActive() {
        return !stopped
                && time.nanoTime() - deadline < 0
                && !Thread.currentThread().isInterrupted();
    }
}
