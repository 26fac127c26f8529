package dev.waybill.soak;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.waybill.soak.AppendLog.Entry;
import java.util.List;
import org.junit.jupiter.api.Test;

class AppendLogTest {
    private static final AppendLog MASTER = new AppendLog(List.of(
            new Entry("1-0", 0), new Entry("1-1", 1), new Entry("2-0", 2), new Entry("2-1", 0), new Entry("2-2", 3)));

    @Test
    void anEventIsMissingOnlyIfNoCopyCameInASyncByReplicationOrAfterThePromotion() {
        AppendLog promoted = new AppendLog(List.of(new Entry("1-1", 1), new Entry("9-0", 3)));

        assertThat(MASTER.missingFrom(promoted).stream()).containsExactly(2);
    }

    @Test
    void logsThatShareNothingExcuseNothing() {
        AppendLog promoted = new AppendLog(List.of(new Entry("9-0", 3)));

        assertThatIllegalStateException().isThrownBy(() -> MASTER.missingFrom(promoted));
    }
}
