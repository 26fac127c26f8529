package dev.waybill.examples.billing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.examples.probe.Notes;
import dev.waybill.examples.probe.Traced;
import dev.waybill.tck.broker.PostgresServer;
import dev.waybill.tck.broker.RabbitServer;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Reads what the server's own SDK exports, through its logging exporters. */
@Tag("extended")
class TelemetryIT {
    private static final Pattern SPAN = Pattern.compile("'([^']+)' : ([0-9a-f]{32}) [0-9a-f]{16} (\\w+)");

    @Test
    void oneTraceGoesFromHttpThroughOutboxRetryAndRequest() throws Exception {
        try (RabbitServer broker = RabbitServer.started();
                PostgresServer database = PostgresServer.started();
                WildFly server = WildFly.with("telemetry.cli")) {
            server.deploy(new Archive("traced.war")
                    .libraries("WEB-INF/lib/")
                    .classes(Notes.class, Traced.class)
                    .config(
                            "traced",
                            broker.url(),
                            "waybill.transports=db",
                            "waybill.transport.db.url=" + database.url(),
                            "waybill.client.outbox=db",
                            "otel.sdk.disabled=false",
                            "otel.traces.sampler=always_on",
                            "otel.traces.exporter=logging",
                            "otel.metrics.exporter=logging",
                            "otel.logs.exporter=none",
                            "otel.bsp.schedule.delay=100",
                            "otel.metric.export.interval=1000"));

            server.get("/traced/order");

            assertThat(server.awaitNotes("traced", "priced", 1)).containsExactly("42");
            AppServer.patiently().untilAsserted(() -> {
                List<MatchResult> spans =
                        SPAN.matcher(server.output()).results().toList();
                assertThat(spans)
                        .extracting(span -> span.group(3) + " " + span.group(1))
                        .containsExactlyInAnyOrder(
                                "SERVER GET /traced/order",
                                "PRODUCER send traced.placed",
                                "CONSUMER relay outbox.db",
                                "CONSUMER process traced.placed",
                                "CONSUMER process traced.placed",
                                "CLIENT request traced.price",
                                "SERVER process traced.price");
                assertThat(spans.stream().map(span -> span.group(2)).distinct()).hasSize(1);
                assertThat(server.output())
                        .contains(
                                "name=messaging.client.sent.messages",
                                "name=messaging.process.duration",
                                "name=waybill.retries",
                                "name=waybill.backlog");
            });
        }
    }
}
