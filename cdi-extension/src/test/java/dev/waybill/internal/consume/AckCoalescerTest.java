package dev.waybill.internal.consume;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.internal.time.Timekeeper;
import java.time.Instant;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AckCoalescerTest implements Timekeeper {
    int pauses;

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
        throw new UnsupportedOperationException();
    }

    @Override
    public void pause(long nanos) {
        pauses++;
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
