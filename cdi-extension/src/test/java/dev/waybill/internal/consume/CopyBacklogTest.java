package dev.waybill.internal.consume;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class CopyBacklogTest {
    private final CopyBacklog backlog = new CopyBacklog();

    @Test
    void copiesAreHeldUpOnlyAfterAWholeTickWithoutAnAnswer() {
        backlog.add();
        assertThat(backlog.tick()).isFalse();
        backlog.add();
        assertThat(backlog.heldUp()).isZero();

        assertThat(backlog.tick()).isTrue();
        backlog.add();
        assertThat(backlog.heldUp()).isEqualTo(3);

        backlog.remove(1);
        assertThat(backlog.heldUp()).isZero();
        assertThat(backlog.tick()).isFalse();
    }
}
