package dev.waybill.redis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.redis.AppendOnlyFile.Position;
import org.junit.jupiter.api.Test;

class AppendOnlyFileTest {
    private final Position mark = new Position("first", 100, 20);

    @Test
    void aWriteIsInTheFileOnceThatHasGrownByAllThatWasBuffered() {
        assertThat(new Position("first", 119, 50).covers(mark)).isFalse();
        assertThat(new Position("first", 120, 50).covers(mark)).isTrue();
    }

    @Test
    void afterARewriteOnlyAnEmptyBufferShowsThat() {
        assertThat(new Position("second", 5000, 20).covers(mark)).isFalse();
        assertThat(new Position("second", 10, 0).covers(mark)).isTrue();
    }
}
