package dev.waybill.console.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class PassLimiterTest {
    private static final User FIRST = new User("day-shift", true);
    private static final User SECOND = new User("night-shift", true);

    private final PassLimiter passes = new PassLimiter();

    @Test
    void aSecondOperatorIsToldWhoIsAtWorkAndGetsATurnAfterAFailure() {
        assertThatThrownBy(() -> passes.change("orders", FIRST, () -> passes.change("orders", SECOND, () -> 1)))
                .hasMessageContaining("being changed by day-shift");

        assertThat(passes.change("orders", SECOND, () -> passes.change("payments", FIRST, () -> 2)))
                .isEqualTo(2);
    }

    @Test
    void theNinthPassIsRefusedAtOnce() {
        assertThatThrownBy(() -> nested(9)).hasMessageContaining("8 calls");
        assertThat(nested(8)).isEqualTo(8);
    }

    private int nested(int depth) {
        return depth == 0 ? 0 : passes.read(() -> 1 + nested(depth - 1));
    }
}
