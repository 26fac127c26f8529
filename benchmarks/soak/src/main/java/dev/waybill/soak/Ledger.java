package dev.waybill.soak;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.stream.IntStream;

/**
 * Counters in a file that all processes of a run map into memory. The kernel holds each write as soon as it is made, so
 * {@code kill -9} takes none back.
 */
final class Ledger {
    private static final VarHandle INTS = MethodHandles.byteBufferViewVarHandle(int[].class, ByteOrder.nativeOrder());

    /** What is counted for each event. The verdict rests on these alone. */
    enum Mark {
        SENT,
        CONFIRMED,
        DELIVERED,
        HANDLED,
        /** Its handler has thrown what makes it a dead letter. */
        GIVEN_UP,
        /** It started while the event before it in its key was neither handled nor given up. */
        EARLY,
        /** No count, but the value of {@link Gauge#ENDS} when it was last handled. */
        LAST_END,
        /** Confirmed by a Redis master, and never seen by the replica that took its place. */
        UNREPLICATED
    }

    /** What steers a run. */
    enum Gauge {
        /** The publisher sends only numbers below this. */
        ALLOWED,
        /** Handlers are slow while fewer events than this wait. */
        BACKLOG,
        CONFIRMED,
        /** Events that have reached a handler at least once. */
        DELIVERED,
        /** Events that a failover took before they had reached a handler. */
        VANISHED,
        /** How many handlers have ended, where order is checked. */
        ENDS,
        /** Which consumer ran a handler last. */
        ACTIVE_CONSUMER,
        FIRST_CONSUMERS_RUNS,
        SECOND_CONSUMERS_RUNS;

        static Gauge runsOf(int consumer) {
            return consumer == 0 ? FIRST_CONSUMERS_RUNS : SECOND_CONSUMERS_RUNS;
        }
    }

    private static final int GAUGES = Gauge.values().length;
    private static final int MARKS = Mark.values().length;

    private final int events;
    private final ByteBuffer counters;

    Ledger(Path file, int events) {
        this.events = events;
        try (FileChannel channel = FileChannel.open(file, CREATE, READ, WRITE)) {
            counters = channel.map(FileChannel.MapMode.READ_WRITE, 0, Integer.BYTES * (GAUGES + (long) MARKS * events));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    int events() {
        return events;
    }

    /** True if the event did not have this mark yet. */
    boolean mark(int event, Mark mark) {
        return (int) INTS.getAndAdd(counters, offset(event, mark), 1) == 0;
    }

    void noteEnd(int event) {
        INTS.setVolatile(
                counters, offset(event, Mark.LAST_END), (int) INTS.getAndAdd(counters, offset(Gauge.ENDS), 1) + 1);
    }

    int count(int event, Mark mark) {
        return (int) INTS.getVolatile(counters, offset(event, mark));
    }

    BitSet marked(Mark mark) {
        BitSet marked = new BitSet();
        IntStream.range(0, events).filter(event -> count(event, mark) > 0).forEach(marked::set);
        return marked;
    }

    void markUnreplicated(int event) {
        if (mark(event, Mark.UNREPLICATED) && count(event, Mark.DELIVERED) == 0) {
            increment(Gauge.VANISHED);
        }
    }

    /** The confirmed events that wait for their first handler. */
    int backlog() {
        return Math.max(0, get(Gauge.CONFIRMED) - get(Gauge.DELIVERED) - get(Gauge.VANISHED));
    }

    int get(Gauge gauge) {
        return (int) INTS.getVolatile(counters, offset(gauge));
    }

    void set(Gauge gauge, int value) {
        INTS.setVolatile(counters, offset(gauge), value);
    }

    void increment(Gauge gauge) {
        var unused = (int) INTS.getAndAdd(counters, offset(gauge), 1);
    }

    /** Lets the publisher send more events, as far as there are any. */
    synchronized void allow(int more) {
        set(Gauge.ALLOWED, Math.min(events, get(Gauge.ALLOWED) + more));
    }

    /** How often this consumer's handler has been called. */
    int runs(int consumer) {
        return get(Gauge.runsOf(consumer));
    }

    @SuppressWarnings("EnumOrdinal") // A file is read only by the build that wrote it.
    private static int offset(Gauge gauge) {
        return Integer.BYTES * gauge.ordinal();
    }

    @SuppressWarnings("EnumOrdinal")
    private int offset(int event, Mark mark) {
        return Integer.BYTES * (GAUGES + mark.ordinal() * events + event);
    }
}
