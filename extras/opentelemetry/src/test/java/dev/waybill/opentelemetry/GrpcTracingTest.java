package dev.waybill.opentelemetry;

import static dev.waybill.opentelemetry.Recorder.patiently;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.StringValue;
import dev.waybill.grpc.GrpcService;
import dev.waybill.tck.app.Application;
import dev.waybill.tck.broker.Loopback;
import io.grpc.BindableService;
import io.grpc.ServerServiceDefinition;
import io.grpc.Status;
import io.grpc.stub.ServerCalls;
import io.opentelemetry.api.trace.SpanKind;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GrpcTracingTest {
    @GrpcService
    static class Failing implements BindableService {
        @Override
        public ServerServiceDefinition bindService() {
            return ServerServiceDefinition.builder("Prices")
                    .addMethod(
                            Quotes.METHOD, ServerCalls.<StringValue, StringValue>asyncUnaryCall((request, answer) -> {
                                switch (request.getValue()) {
                                    case "silent" -> {}
                                    case "own" -> answer.onError(Status.NOT_FOUND.asException());
                                    case "passed" -> answer.onError(new IllegalStateException());
                                    default -> throw new IllegalStateException();
                                }
                            }))
                    .build();
        }
    }

    @ParameterizedTest
    @CsvSource({"own, NOT_FOUND, false", "passed, INTERNAL, true", "thrown, INTERNAL, true"})
    void bothSpansHaveTheStatusThatTheCallerGot(String failure, String status, boolean serversError) {
        Recorder recorder = new Recorder();
        try (Application application = Quotes.serving(recorder.application(Failing.class, Quotes.class))
                .config("waybill.consume", "")
                .start()) {
            assertThatThrownBy(() -> application.get(Quotes.class).quote(failure))
                    .hasMessage(status);

            patiently()
                    .untilAsserted(() -> assertThat(recorder.paths())
                            .containsExactlyInAnyOrder(
                                    "Prices/Quote ! " + status,
                                    "Prices/Quote > Prices/Quote" + (serversError ? " ! " + status : "")));
            assertThat(recorder.spans.getFinishedSpanItems()).allSatisfy(span -> {
                Map<String, Object> attributes = new HashMap<>();
                span.getAttributes().forEach((key, value) -> attributes.put(key.getKey(), value));
                attributes.remove("error.type");
                if (span.getKind() == SpanKind.CLIENT) {
                    assertThat(attributes.remove("server.address")).isEqualTo(Loopback.HOST);
                    assertThat(attributes.remove("server.port")).isInstanceOf(Long.class);
                }
                assertThat(attributes)
                        .isEqualTo(Map.of(
                                "rpc.system.name", "grpc", "rpc.method", "Prices/Quote", "rpc.status_code", status));
            });
        }
    }

    @Test
    void aCallThatOutlastsItsDeadlineIsAnErrorOnBothSides() {
        Recorder recorder = new Recorder();
        try (Application application = Quotes.serving(recorder.application(Failing.class, Quotes.class))
                .config("waybill.consume", "")
                .config("waybill.grpc.client.self.deadline", "3s")
                .start()) {
            Quotes quotes = application.get(Quotes.class);
            patiently()
                    .untilAsserted(
                            () -> assertThatThrownBy(() -> quotes.quote("own")).hasMessage("NOT_FOUND"));

            assertThatThrownBy(() -> quotes.quote("silent")).hasMessageStartingWith("DEADLINE_EXCEEDED");

            patiently()
                    .untilAsserted(() -> assertThat(recorder.paths())
                            .contains(
                                    "Prices/Quote ! DEADLINE_EXCEEDED",
                                    "Prices/Quote > Prices/Quote ! DEADLINE_EXCEEDED"));
        }
    }
}
