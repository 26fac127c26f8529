package dev.waybill.soak;

import static dev.waybill.soak.Ledger.Mark.CONFIRMED;
import static dev.waybill.soak.Ledger.Mark.DELIVERED;
import static dev.waybill.soak.Ledger.Mark.HANDLED;
import static dev.waybill.soak.Ledger.Mark.SENT;
import static dev.waybill.soak.Ledger.Mark.UNREPLICATED;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AuditTest {
    @Test
    void onlyAConfirmedEventThatIsNeitherHandledNorDeadNorUnreplicatedIsLost(@TempDir Path directory) {
        List<List<Ledger.Mark>> histories = List.of(
                List.of(SENT, CONFIRMED, DELIVERED, HANDLED),
                List.of(SENT, SENT, CONFIRMED, HANDLED, HANDLED, HANDLED),
                List.of(SENT, CONFIRMED, DELIVERED),
                List.of(SENT, CONFIRMED, DELIVERED),
                List.of(SENT, CONFIRMED),
                List.of(SENT),
                List.of(SENT, CONFIRMED, UNREPLICATED),
                List.of(SENT, CONFIRMED, UNREPLICATED, DELIVERED, HANDLED));
        Path file = directory.resolve("ledger");
        Ledger written = new Ledger(file, histories.size());
        for (int event = 0; event < histories.size(); event++) {
            for (Ledger.Mark mark : histories.get(event)) {
                written.mark(event, mark);
            }
        }
        BitSet deadLetters = new BitSet();
        deadLetters.set(2);

        assertThat(Audit.of(new Ledger(file, histories.size()), deadLetters))
                .isEqualTo(new Audit(7, 3, 1, List.of(6), List.of(3, 4), 2, 1));
    }
}
