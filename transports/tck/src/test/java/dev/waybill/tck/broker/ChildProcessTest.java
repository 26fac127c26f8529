package dev.waybill.tck.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class ChildProcessTest {
    @Test
    void aPauseHoldsItsDescendantsUntilItIsResumed() {
        // The echo keeps the shell from replacing itself with cat.
        try (ChildProcess shell = ChildProcess.start(new ProcessBuilder("sh", "-c", "cat; echo ended"))) {
            shell.tell("before");
            shell.awaitReady(() -> shell.output().contains("before"));

            shell.pause();
            shell.tell("during");
            await().during(Duration.ofMillis(500))
                    .untilAsserted(() -> assertThat(shell.output()).doesNotContain("during"));

            shell.resume();
            await().untilAsserted(() -> assertThat(shell.output()).contains("during"));
        }
    }
}
