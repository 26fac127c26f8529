package dev.waybill.internal.consume;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.internal.time.Timekeeper;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CoalescerTest implements Timekeeper {
    long now;
    int pauses;
    final ReadCoalescer reads = new ReadCoalescer(this);

    /** Reads that ask for 100, each so many microseconds after the last. Returns how many of them paused. */
    private int read(int times, int got, long microsApart) {
        pauses = 0;
        for (int i = 0; i < times; i++) {
            reads.beforeRead();
            now += microsApart * 1000;
            reads.afterRead(100, got);
        }
        return pauses;
    }

    @Test
    void eventsThatComeAloneAndABacklogAreReadAtOnce() {
        assertThat(read(100, 1, 2000)).isZero();
        assertThat(read(100, 100, 10)).isZero();
    }

    @Test
    void aQuickTrickleIsReadAfterPausesForAsLongAsTheyGatherEvents() {
        assertThat(read(8, 1, 10)).isZero();

        assertThat(read(50, 20, 10)).isEqualTo(50);
        assertThat(read(50, 100, 10)).isEqualTo(1);
    }

    @Test
    void eventsThatEachWaitForTheLastAreSeldomDelayed() {
        assertThat(read(2000, 1, 10)).isEqualTo(2);
    }

    @ParameterizedTest
    @CsvSource({
        "handlers have work, 10, 90, 4",
        "the reader has room, 10, 10, 4",
        "a quarter of the window is done, 25, 90, 0",
        "handlers would idle, 20, 60, 0"
    })
    void acksWaitOnlyWhileNoHandlerWouldIdle(String situation, int gathered, int held, int expected) {
        new AckCoalescer(() -> 100, 40, this).await(() -> gathered, () -> held);

        assertThat(pauses).as(situation).isEqualTo(expected);
    }

    @Override
    public long nanoTime() {
        return now;
    }

    @Override
    public void pause(long nanos) {
        pauses++;
        now += nanos;
    }

    @Override
    public Instant now() {
        throw new UnsupportedOperationException();
    }

    @Override
    public Alarm schedule(long delayNanos, Runnable task) {
        throw new UnsupportedOperationException();
    }
}
