package dev.waybill.internal.time;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class DeadlineTimerTest {
    final ManualTime time = new ManualTime();
    final List<Long> runs = new ArrayList<>();
    boolean failing;
    final DeadlineTimer timer = new DeadlineTimer(time, Duration.ofNanos(5), () -> {
        runs.add(time.nanoTime());
        if (failing) {
            throw new OutOfMemoryError("on purpose");
        }
    });

    @Test
    void itRunsOnceByTheEarliestDeadline() {
        List.of(100L, 50L, 47L, 80L).forEach(timer::runBy);
        assertThat(time.pendingTasks()).isEqualTo(1);

        time.advance(Duration.ofSeconds(9));
        timer.repair();
        time.advance(Duration.ofSeconds(9));

        assertThat(runs).containsExactly(50L);
    }

    @Test
    void aFailedRunIsMadeUpForAfterARepair() {
        failing = true;
        timer.runBy(10);
        assertThatThrownBy(() -> time.advance(Duration.ofNanos(10))).hasMessage("on purpose");
        failing = false;

        timer.repair();
        time.advance(Duration.ofSeconds(1));

        assertThat(runs).containsExactly(10L, 15L);
    }

    @Test
    void aCancelledTimerIsNotRepaired() {
        timer.runBy(10);
        timer.cancel();

        timer.repair();

        assertThat(time.pendingTasks()).isZero();
    }
}
