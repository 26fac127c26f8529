package dev.waybill.soak;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.soak.Ledger.Mark;
import dev.waybill.tck.broker.PrivateServer;
import dev.waybill.tck.broker.RedisServer;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

@Execution(ExecutionMode.CONCURRENT)
@Tag("extended")
class RedisPairIT {
    private final Watch watch = new Watch(Soak.PATIENCE);

    @Test
    void aFailoverExcusesOnlyWhatTheOldMasterStoredAndTheNewOneNeverGot(@TempDir Path directory) {
        Ledger ledger = new Ledger(directory.resolve("ledger"), 6);
        try (RedisPair pair = RedisPair.started()) {
            RedisServer master = (RedisServer) pair.nodes().get(0);
            RedisServer replica = (RedisServer) pair.nodes().get(1);
            awaitLeader(pair, pair.nodes());
            int trimmed = store(master, 0);
            master.cli("XTRIM", AppendLog.STREAM, "MAXLEN", "0");
            int replicated = store(master, 1);
            watch.until(
                    "replication",
                    () -> replica.cli("XRANGE", AppendLog.STREAM, "-", "+").contains("{\"number\":1}"));

            pair.breakReplication();
            int unreplicated = store(master, 2);
            int sentAgain = store(master, 3);
            int confirmedLater = store(master, 4);
            int neverStored = 5;
            Runnable repair = pair.failOver(ledger);
            awaitLeader(pair, List.of(replica));
            store(replica, sentAgain);
            List.of(trimmed, replicated, unreplicated, sentAgain, neverStored)
                    .forEach(event -> ledger.mark(event, Mark.CONFIRMED));
            repair.run();
            ledger.mark(confirmedLater, Mark.CONFIRMED);

            Audit audit = Audit.of(ledger, new BitSet());
            assertThat(audit.excused()).containsExactly(unreplicated);
            assertThat(audit.lost()).containsExactly(trimmed, replicated, sentAgain, confirmedLater, neverStored);
        }
    }

    private void awaitLeader(RedisPair pair, List<PrivateServer> running) {
        watch.until("a master", () -> pair.leaderAmong(running).isPresent());
    }

    private static int store(RedisServer server, int event) {
        server.cli("XADD", AppendLog.STREAM, "*", "body", "{\"number\":" + event + "}");
        return event;
    }
}
