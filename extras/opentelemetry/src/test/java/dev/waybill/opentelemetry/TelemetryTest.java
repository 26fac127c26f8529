package dev.waybill.opentelemetry;

import static dev.waybill.opentelemetry.Recorder.patiently;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.Batch;
import dev.waybill.Consumers;
import dev.waybill.EventPattern;
import dev.waybill.Headers;
import dev.waybill.MessageBus;
import dev.waybill.MessageClient;
import dev.waybill.MessagePattern;
import dev.waybill.NoRouteException;
import dev.waybill.Queues;
import dev.waybill.Reasons;
import dev.waybill.internal.cdi.WaybillExtension;
import dev.waybill.internal.memory.MemoryBroker;
import dev.waybill.spi.Wire;
import dev.waybill.tck.app.Application;
import io.opentelemetry.sdk.trace.data.SpanData;
import jakarta.enterprise.context.ApplicationScoped;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class TelemetryTest {
    @MessageClient
    interface Calls {
        @EventPattern("job")
        void job(String kind, Headers headers);

        @EventPattern("bulk")
        void bulk(int number);

        @EventPattern("nowhere")
        void nowhere();

        @MessagePattern("ask")
        CompletionStage<String> ask(String question);
    }

    @ApplicationScoped
    static class Handlers {
        @EventPattern("job")
        void job(String kind, Semaphore gate) throws InterruptedException {
            switch (kind) {
                case "fail" -> throw new IllegalStateException("secret");
                case "block" -> gate.acquire();
                default -> {}
            }
        }

        @EventPattern("bulk")
        void bulk(Batch<Integer> numbers) {}

        @MessagePattern("ask")
        String ask(String question, Semaphore gate) throws InterruptedException {
            gate.acquire();
            if (question.equals("fail")) {
                throw new IllegalStateException("secret");
            }
            return question;
        }
    }

    private final Recorder recorder = new Recorder();
    private final Semaphore gate = new Semaphore(0);
    private final String name = UUID.randomUUID().toString();
    private final MemoryBroker broker = MemoryBroker.named(name);
    private final Application.Builder builder = recorder.application(Handlers.class, Calls.class)
            .instance(Semaphore.class, gate)
            .config("waybill.transport.url", "memory:" + name)
            .config("waybill.queue.max-attempts", 3)
            .config("waybill.queue.bulk.autostart", false);

    @AutoClose
    private final Application application = builder.start();

    private final Calls calls = application.get(Calls.class);

    @Test
    void everyOutcomeIsCounted() {
        calls.job("fine", Headers.empty());
        calls.job("fail", Headers.empty());
        assertThatThrownBy(calls::nowhere).isInstanceOf(NoRouteException.class);

        patiently().until(() -> recorder.value("waybill.dead_letters", Reasons.ATTEMPTS_EXHAUSTED) != null);
        assertThat(recorder.value("messaging.client.sent.messages", "job")).isEqualTo(2);
        assertThat(recorder.value("messaging.client.sent.messages", "nowhere", NoRouteException.class.getName()))
                .isEqualTo(1);
        assertThat(recorder.value("messaging.client.operation.duration")).isEqualTo(3);
        assertThat(recorder.value("messaging.client.consumed.messages", "handled", "shop", "memory"))
                .isEqualTo(1);
        assertThat(recorder.value("messaging.client.consumed.messages", "retried"))
                .isEqualTo(2);
        assertThat(recorder.value("messaging.client.consumed.messages", "dead", IllegalStateException.class.getName()))
                .isEqualTo(1);
        assertThat(recorder.value("messaging.process.duration", "job")).isEqualTo(4);
        assertThat(recorder.value("waybill.retries")).isEqualTo(2);
        assertThat(recorder.value("waybill.dead_letters")).isEqualTo(1);
        assertThat(recorder.spans.getFinishedSpanItems().toString()).doesNotContain("secret");
    }

    @Test
    void delaysStatesAndTheBusAreCountedWithoutItsPatterns() {
        application.get(MessageBus.class).to("job").delay(Duration.ofHours(1)).publish("later");
        application.get(Queues.class).pause("ask");

        patiently()
                .untilAsserted(() -> assertThat(recorder.value("messaging.client.consumed.messages", "delayed"))
                        .isEqualTo(1));
        assertThat(recorder.value("messaging.client.sent.messages")).isEqualTo(1);
        assertThat(recorder.value("messaging.client.sent.messages", "job")).isNull();
        assertThat(recorder.value("waybill.queue.state", "job", "running")).isEqualTo(1);
        assertThat(recorder.value("waybill.queue.state", "ask", "paused")).isEqualTo(1);
    }

    @Test
    void inFlightAndReconnectsFollowTheApplication() {
        calls.job("block", Headers.empty());
        patiently()
                .untilAsserted(
                        () -> assertThat(recorder.value("waybill.in_flight")).isEqualTo(1));
        gate.release();
        patiently()
                .untilAsserted(
                        () -> assertThat(recorder.value("waybill.in_flight")).isZero());

        broker.setReachable(false);
        assertThat(recorder.value("waybill.backlog")).isNull();
        broker.setReachable(true);
        patiently()
                .untilAsserted(() -> assertThat(recorder.value("waybill.reconnects", "default"))
                        .isEqualTo(1));

        application.close();
        assertThat(recorder.value("waybill.backlog")).isNull();
    }

    @Test
    void nothingFromTheWireBecomesANameOrAnAttribute() {
        broker.publish("job", Map.of(Wire.PATTERN, "wire-1", Wire.ID, "wire-2"), new byte[0]);
        broker.publish(
                "job",
                Map.of(Wire.VERSION, "wire-3", Wire.CONTENT_TYPE, "wire-4", "traceparent", "wire-5"),
                new byte[0]);
        broker.publish("job", Map.of(), "wire-6".getBytes(UTF_8));

        patiently()
                .untilAsserted(
                        () -> assertThat(recorder.value("waybill.dead_letters")).isEqualTo(3));
        assertThat(recorder.paths())
                .containsExactly(
                        "process job ! unhandled",
                        "process job ! unsupported-contract",
                        "process job ! invalid-payload");
        assertThat(recorder.spans.getFinishedSpanItems() + " " + recorder.metrics.collectAllMetrics())
                .doesNotContain("wire-");
    }

    @Test
    void anEventThatWaitsForANewerReplicaIsPostponedAndNoRetry() {
        broker.publish("job", Map.of(Wire.VERSION, "2"), new byte[0]);

        patiently().until(() -> !recorder.spans.getFinishedSpanItems().isEmpty());
        assertThat(recorder.spans.getFinishedSpanItems().get(0).getAttributes().get(Keys.OUTCOME))
                .isEqualTo("postponed");
        assertThat(recorder.value("waybill.retries")).isNull();
    }

    @Test
    void aBatchLinksToItsSenders() {
        IntStream.range(0, 4).forEach(calls::bulk);
        List<String> senders = recorder.spans.getFinishedSpanItems().stream()
                .map(SpanData::getSpanId)
                .toList();

        application.get(Consumers.class).create("bulk").drainOnce();

        List<SpanData> batches = recorder.spans.getFinishedSpanItems().stream()
                .skip(senders.size())
                .toList();
        assertThat(batches).anyMatch(span -> span.getLinks().size() > 1);
        assertThat(batches.stream()
                        .flatMap(span -> span.getLinks().isEmpty()
                                ? Stream.of(span.getParentSpanId())
                                : span.getLinks().stream()
                                        .map(link -> link.getSpanContext().getSpanId())))
                .containsExactlyElementsOf(senders);
    }

    @Test
    void aStageContinuesItsCallersTraceAndACopiedHeaderDoesNot() {
        Headers copied = Headers.of("TraceParent", "00-" + "1".repeat(32) + "-" + "1".repeat(16) + "-01");
        recorder.inSpan("caller", () -> calls.ask("fail").whenComplete((answer, failure) -> calls.job("fine", copied)));
        gate.release();

        patiently()
                .untilAsserted(() -> assertThat(recorder.paths())
                        .containsExactlyInAnyOrder(
                                "caller",
                                "caller > request ask ! dev.waybill.MessageRemoteException",
                                "caller > request ask > process ask ! java.lang.IllegalStateException",
                                "caller > send job",
                                "caller > send job > process job"));
    }

    @Test
    void cancellingAStageEndsItsSpanAndFreesItsEntry() {
        calls.ask("never").toCompletableFuture().cancel(false);

        assertThat(recorder.paths()).containsExactly("request ask ! java.util.concurrent.CancellationException");
        assertThat(application.get(WaybillExtension.class).engine().pendingRequests())
                .isZero();
        gate.release();
    }

    @Test
    void withoutAnOpenTelemetryBeanMessagesStillFlow() {
        gate.release();
        try (Application plain = Application.of(Calls.class)
                .extension(TelemetryExtension::new)
                .config("waybill.transport.url", "memory:" + name)
                .config("waybill.client.timeout", "60s")
                .start()) {
            assertThat(plain.get(Calls.class).ask("hello"))
                    .succeedsWithin(Duration.ofSeconds(60))
                    .isEqualTo("hello");
        }
    }
}
