package dev.waybill.examples.orders;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.waybill.tck.broker.NatsServer;
import dev.waybill.tck.broker.RabbitServer;
import dev.waybill.tck.broker.RedisServer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("extended")
class DemoIT {
    private static final String PASSED = "steps went as described";

    @TempDir
    Path scratch;

    @Test
    void passesOnMemoryAndServesUntilItIsStopped() throws Exception {
        try (Demo demo = new Demo(scratch, Map.of(), "--serve")) {
            await().atMost(Duration.ofMinutes(4))
                    .until(() -> demo.output().contains("/messages\n")
                            || !demo.handle().isAlive());
            assertThat(demo.output()).contains("on memory:", PASSED, "/waybill/#/?token=");
            List<ProcessHandle> servers = demo.handle().children().toList();
            assertThat(servers).anyMatch(ProcessHandle::isAlive);

            demo.handle().destroy();

            demo.expectExit(143);
            assertThat(servers).noneMatch(ProcessHandle::isAlive);
        }
    }

    @Test
    void passesTwiceOnOneRabbitMqAndPrintsNoCredentials() throws Exception {
        try (RabbitServer broker = RabbitServer.started()) {
            String url = broker.url().replace("//", "//guest:guest@");
            for (int run = 0; run < 2; run++) {
                try (Demo demo = new Demo(scratch, Map.of(), "--url", url)) {
                    assertThat(demo.expectExit(0)).contains(PASSED).doesNotContain("guest");
                }
            }
            assertThat(broker.ctl("list_queues", "name")).contains("orders.orders.created", "waybill.order.get");
        }
    }

    @Test
    void passesOnNatsAndWritesItsAsyncApi() throws Exception {
        Path document = scratch.resolve("async api.json");
        try (NatsServer broker = NatsServer.started();
                Demo demo = new Demo(scratch, Map.of(), "--url", broker.url(), "--asyncapi", document.toString())) {
            assertThat(demo.expectExit(0)).contains("on nats://", PASSED);
            assertThat(document)
                    .content()
                    .contains("\"3.0.0\"", "receive.orders.created.v2.json", "127.0.0.1:" + broker.port());
        }
    }

    @Test
    void passesOnRedis() throws Exception {
        try (RedisServer broker = RedisServer.started();
                Demo demo = new Demo(scratch, Map.of(), "--url", broker.url())) {
            assertThat(demo.expectExit(0)).contains("on redis://", PASSED);
        }
    }

    /** Here because Maven builds this module after the WildFly example, so both archives exist by now. */
    @Test
    void passesWithBillingOnWildFly() throws Exception {
        try (Demo demo = new Demo(scratch, Map.of(), "both")) {
            assertThat(demo.expectExit(0)).contains(PASSED);
        }
    }

    @Test
    void failsWhenAMessageGoesAstray() throws Exception {
        Map<String, String> nobodyAnswers = Map.of("WAYBILL_CONSUME", "orders.created,orders.reserved");
        try (Demo demo = new Demo(scratch, nobodyAnswers)) {
            assertThat(demo.expectExit(1))
                    .contains("A request", "expected the status 200")
                    .doesNotContain(PASSED);
        }
    }

    @Test
    void showsWhyTheServiceDidNotStart() throws Exception {
        try (Demo demo = new Demo(scratch, Map.of(), "--url", "pigeon:")) {
            assertThat(demo.expectExit(1)).contains("did not start", "waybill.transport.url");
        }
    }
}
