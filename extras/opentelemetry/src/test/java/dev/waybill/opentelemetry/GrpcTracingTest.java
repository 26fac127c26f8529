package dev.waybill.opentelemetry;

import static dev.waybill.opentelemetry.Recorder.patiently;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.StringValue;
import dev.waybill.grpc.GrpcService;
import dev.waybill.tck.app.Application;
import io.grpc.BindableService;
import io.grpc.ServerServiceDefinition;
import io.grpc.Status;
import io.grpc.stub.ServerCalls;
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
                                    case "own" -> answer.onError(Status.NOT_FOUND.asException());
                                    case "passed" -> answer.onError(new IllegalStateException());
                                    default -> throw new IllegalStateException();
                                }
                            }))
                    .build();
        }
    }

    @ParameterizedTest
    @CsvSource({"own, NOT_FOUND", "passed, INTERNAL", "thrown, INTERNAL"})
    void bothSpansHaveTheStatusThatTheCallerGot(String failure, String status) {
        Recorder recorder = new Recorder();
        try (Application application = Quotes.serving(recorder.application(Failing.class, Quotes.class))
                .config("waybill.consume", "")
                .start()) {
            assertThatThrownBy(() -> application.get(Quotes.class).quote(failure))
                    .hasMessage(status);

            patiently()
                    .untilAsserted(() -> assertThat(recorder.paths())
                            .containsExactlyInAnyOrder(
                                    "Prices/Quote ! " + status, "Prices/Quote > Prices/Quote ! " + status));
        }
    }
}
