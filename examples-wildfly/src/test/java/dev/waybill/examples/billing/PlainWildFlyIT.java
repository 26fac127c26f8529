package dev.waybill.examples.billing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.tck.broker.RabbitServer;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("extended")
class PlainWildFlyIT {
    @Test
    void itRunsWithoutTheHealthApiAndFinishesItsHandlersOnSigterm() throws Exception {
        try (RabbitServer broker = RabbitServer.started();
                WildFly server = WildFly.plain()) {
            server.deploy(UnderLoad.probe("sigterm", broker));
            assertThat(server.readiness().body()).doesNotContain("waybill");

            List<String> before = UnderLoad.finishesRunningHandlers(server, "sigterm", server::terminate);

            server.start();
            List<String> after =
                    UnderLoad.numbers(server.awaitNotes("sigterm", "committed", UnderLoad.JOBS - before.size()));
            assertThat(after).doesNotContainAnyElementsOf(before).doesNotHaveDuplicates();
        }
    }
}
