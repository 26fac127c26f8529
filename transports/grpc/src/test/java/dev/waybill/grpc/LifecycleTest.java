package dev.waybill.grpc;

import static dev.waybill.grpc.CounterService.item;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import dev.waybill.EventPattern;
import dev.waybill.grpc.counter.CounterGrpc;
import dev.waybill.grpc.counter.Item;
import dev.waybill.internal.cdi.WaybillExtension;
import dev.waybill.internal.consume.Pause;
import dev.waybill.internal.memory.MemoryBroker;
import dev.waybill.internal.runtime.Engine;
import dev.waybill.tck.broker.Loopback;
import io.grpc.Grpc;
import io.grpc.InsecureChannelCredentials;
import io.grpc.ManagedChannel;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.health.v1.HealthCheckRequest;
import io.grpc.health.v1.HealthCheckResponse.ServingStatus;
import io.grpc.health.v1.HealthGrpc;
import io.grpc.reflection.v1.ServerReflectionGrpc;
import io.grpc.reflection.v1.ServerReflectionRequest;
import io.grpc.stub.StreamObserver;
import jakarta.annotation.security.RolesAllowed;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LifecycleTest {
    private static final Duration SOON = Duration.ofSeconds(60);

    @AutoClose
    final Rig rig = new Rig();

    @AutoClose("shutdownNow")
    final ManagedChannel outside = Grpc.newChannelBuilderForAddress(
                    Loopback.HOST, rig.port, InsecureChannelCredentials.create())
            .build();

    private static List<String> threads() {
        return Thread.getAllStackTraces().keySet().stream()
                .map(Thread::getName)
                .filter(name -> name.startsWith("waybill-"))
                .toList();
    }

    @GrpcService
    @RolesAllowed("admin")
    static class Secured extends CounterGrpc.CounterImplBase {
        @Override
        public void one(Item request, StreamObserver<Item> answer) {}
    }

    @GrpcService
    static class Again extends CounterGrpc.CounterImplBase {}

    @GrpcService
    static class NoService {
        @Inject
        @GrpcClient("unconfigured")
        CounterGrpc.CounterStub stub;

        @Inject
        @GrpcClient("self")
        String noStub;
    }

    @Test
    void everyMistakeIsInTheDeploymentReport() {
        rig.with("grpc.server.plaintext", false)
                .with("grpc.server.reflectoin", true)
                .with("grpc.client.self.target", "http://host:1");

        assertThatThrownBy(() -> rig.start(Again.class, NoService.class, Secured.class))
                .hasMessageContainingAll(
                        "duplicate gRPC service 'test.Counter'",
                        "Secured: has @RolesAllowed, which nothing enforces on a gRPC call",
                        "NoService: has @GrpcService but is no service",
                        "java.lang.String: is neither a generated stub",
                        "waybill.grpc.client.unconfigured.target: is missing",
                        "waybill.grpc.client.unconfigured.deadline: is missing",
                        "waybill.grpc.client.unconfigured.plaintext: is not true, and there is no TLS",
                        "waybill.grpc.client.self.target: 'http://host:1' is no gRPC target",
                        "waybill.grpc.server.plaintext: 'false' is not true, and there is no TLS",
                        "the nearest valid key is waybill.grpc.server.reflection");
    }

    @ApplicationScoped
    static class Calling {
        @EventPattern("work")
        void work(@GrpcClient("other") CounterGrpc.CounterBlockingStub other, CounterService.Seen seen)
                throws InterruptedException {
            seen.notes.add("handling");
            seen.gate.await();
            seen.notes.add(other.one(item("still open")).getText());
        }
    }

    private MemoryBroker consumingAndCalling(int otherPort) {
        String name = UUID.randomUUID().toString();
        rig.with("transport.url", "memory:" + name)
                .with("group", "g")
                .with("consume", "*")
                .builder
                .beans(Calling.class);
        rig.with("grpc.client.other.target", Loopback.HOST + ":" + otherPort)
                .with("grpc.client.other.plaintext", true)
                .with("grpc.client.other.deadline", "60s");
        return MemoryBroker.named(name);
    }

    @Test
    void aPortInUseFailsTheDeploymentAndClosesWhatHadStarted() throws IOException {
        consumingAndCalling(1);
        try (ServerSocket taken = new ServerSocket(rig.port, 1, InetAddress.getLoopbackAddress())) {
            assertThatThrownBy(rig::start)
                    .hasStackTraceContaining(
                            "waybill.grpc.server.port: cannot listen on 127.0.0.1:" + taken.getLocalPort());
        }
        await().untilAsserted(() -> assertThat(threads()).isEmpty());
    }

    @Test
    void theHealthServiceFollowsReadiness() {
        MemoryBroker broker = consumingAndCalling(1);
        rig.start();
        HealthCheckRequest counter =
                HealthCheckRequest.newBuilder().setService("test.Counter").build();
        Callable<ServingStatus> status =
                () -> HealthGrpc.newBlockingStub(outside).check(counter).getStatus();

        await().until(status, ServingStatus.SERVING::equals);
        broker.setReachable(false);
        await().until(status, ServingStatus.NOT_SERVING::equals);
        broker.setReachable(true);
        await().until(status, ServingStatus.SERVING::equals);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void reflectionIsOffUnlessAskedFor(boolean asked) throws Exception {
        (asked ? rig.with("grpc.server.reflection", true) : rig).start();
        var call = ServerReflectionGrpc.newBlockingV2Stub(outside).serverReflectionInfo();

        Callable<String> list = () -> {
            call.write(ServerReflectionRequest.newBuilder().setListServices("").build());
            call.halfClose();
            return call.read().toString();
        };

        if (asked) {
            assertThat(list.call()).contains("test.Counter");
        } else {
            assertThatThrownBy(list::call).hasMessageContaining("UNIMPLEMENTED");
        }
    }

    @Test
    void aStopRefusesNewCallsAndLetsRunningOnesFinishDespiteAHealthWatch() {
        rig.with("grace", "10m").start();
        var watch = HealthGrpc.newBlockingStub(outside).watch(HealthCheckRequest.getDefaultInstance());
        watch.next();
        Future<Item> running = CounterGrpc.newFutureStub(outside).one(item("blocks"));
        rig.awaitNote("blocked");

        CompletableFuture<Void> stop =
                CompletableFuture.runAsync(rig.application::close, task -> new Thread(task).start());

        await().until(() ->
                catchThrowable(() -> CounterGrpc.newBlockingStub(outside).one(item("new")))
                                instanceof StatusRuntimeException refusal
                        && refusal.getStatus().getCode() == Status.Code.UNAVAILABLE);
        assertThat(stop).isNotDone();
        rig.seen.gate.countDown();
        assertThat(running).succeedsWithin(SOON).isEqualTo(item("blocks"));
        assertThat(stop).succeedsWithin(SOON);
        await().untilAsserted(() -> assertThat(threads()).isEmpty());
    }

    @Test
    void aCallPastTheGracePeriodIsCancelled() {
        rig.with("grace", "100ms").start();
        Future<Item> running = CounterGrpc.newFutureStub(outside).one(item("blocks"));
        rig.awaitNote("blocked");

        rig.application.close();

        assertThat(running).failsWithin(SOON).withThrowableOfType(ExecutionException.class);
        rig.awaitNote("interrupted");
    }

    @Test
    void channelsCloseAfterTheHandlersThatUseThem() {
        try (Rig other = new Rig().start()) {
            MemoryBroker broker = consumingAndCalling(other.port);
            rig.start();
            broker.publish("work", Map.of(), new byte[0]);
            rig.awaitNote("handling");
            CompletableFuture<Void> stop =
                    CompletableFuture.runAsync(rig.application::close, task -> new Thread(task).start());
            await().until(() -> !rig.application.isReady());

            rig.seen.gate.countDown();

            assertThat(stop).succeedsWithin(SOON);
            assertThat(rig.seen.notes).contains("still open");
        }
    }

    @Test
    void aSuspendedServerFinishesItsCallsAndRefusesNewOnes() throws Exception {
        Engine engine = rig.start().application.get(WaybillExtension.class).engine();
        Future<Item> running = rig.stubs.future.one(item("blocks"));
        rig.awaitNote("blocked");

        engine.setPause(Pause.ALL);

        CompletableFuture<Void> paused = CompletableFuture.runAsync(engine::awaitPaused);
        assertThat(rig.failureOf("new").getCode()).isEqualTo(Status.Code.UNAVAILABLE);
        await().until(() -> HealthGrpc.newBlockingStub(outside)
                        .check(HealthCheckRequest.getDefaultInstance())
                        .getStatus()
                == ServingStatus.NOT_SERVING);
        assertThat(paused).isNotDone();
        rig.seen.gate.countDown();
        assertThat(paused).succeedsWithin(SOON);
        assertThat(running.get().getText()).isEqualTo("blocks");

        engine.setPause(Pause.NONE);

        assertThat(rig.one("again")).isEqualTo("again");
    }
}
