package dev.waybill.grpc;

import static dev.waybill.grpc.CounterService.NOTE;
import static dev.waybill.grpc.CounterService.item;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import dev.waybill.MessageClient;
import dev.waybill.MessagePattern;
import dev.waybill.grpc.counter.CounterGrpc;
import dev.waybill.grpc.counter.Item;
import dev.waybill.tck.app.LogCapture;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.ClientInterceptor;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.Status;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.MetadataUtils;
import io.grpc.stub.StreamObserver;
import jakarta.annotation.Priority;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CallsTest {
    private static final Duration SOON = Duration.ofSeconds(60);

    @AutoClose
    final Rig rig = new Rig();

    @Test
    void aUnaryCallIsInterceptedAndKnowsItsCall() {
        Metadata headers = new Metadata();
        headers.put(NOTE, "hi");
        AtomicReference<Metadata> trailers = new AtomicReference<>();

        Item answer = rig.start()
                .stubs
                .blocking
                .withInterceptors(
                        MetadataUtils.newAttachHeadersInterceptor(headers),
                        MetadataUtils.newCaptureMetadataInterceptor(new AtomicReference<>(), trailers))
                .one(item("call"));

        assertThat(answer.getText()).startsWith("test.Counter/One hi null /127.0.0.1:");
        assertThat(trailers.get().get(NOTE)).isEqualTo("bye");
        assertThat(rig.seen.notes).contains("intercepted one");
    }

    @Test
    void eachStreamHasOneRequestContextAcrossItsCallbacks() {
        Rig.Received collected = new Rig.Received();
        Rig.Received chatted = new Rig.Received();
        StreamObserver<Item> collect = rig.start().stubs.async.collect(collected);
        StreamObserver<Item> chat = rig.stubs.async.chat(chatted);

        for (int i = 1; i <= 3; i++) {
            int sent = i;
            collect.onNext(item("x"));
            chat.onNext(item("y"));
            await().until(() -> chatted.items.size() == sent);
        }
        collect.onCompleted();
        chat.onCompleted();

        assertThat(collected.end).succeedsWithin(SOON).isEqualTo(Status.OK);
        assertThat(collected.items).containsExactly(item("got 3"));
        assertThat(chatted.items).extracting(Item::getNumber).containsExactly(1, 2, 3);
        rig.awaitNote("destroyed at 3");
        rig.awaitNote("destroyed at 4");
    }

    @Test
    void aSlowReaderHoldsAServerStreamBack() {
        Item request = item("x".repeat(100_000)).toBuilder().setNumber(1000).build();
        Iterator<Item> items = rig.start().stubs.blocking.spread(request);
        assertThat(items.next().getNumber()).isEqualTo(1);

        rig.awaitNote("paused");
        assertThat(rig.seen.spread.get()).isLessThan(500);

        List<Integer> rest = new ArrayList<>();
        items.forEachRemaining(item -> rest.add(item.getNumber()));
        assertThat(rest).isEqualTo(IntStream.rangeClosed(2, 1000).boxed().toList());
    }

    @Test
    void aStatusOfTheServicesOwnReachesTheCaller() {
        assertThat(rig.start().failureOf("missing"))
                .extracting(Status::getCode, Status::getDescription)
                .containsExactly(Status.Code.NOT_FOUND, "no such item");
        assertThat(rig.failureOf("denied").getCode()).isEqualTo(Status.Code.PERMISSION_DENIED);
        assertThat(rig.seen.notes).noneMatch(GrpcCallFailed.class::isInstance);
    }

    @ParameterizedTest
    @ValueSource(strings = {"throws", "error", "reports", "downstream", "relays"})
    void anythingElseIsInternalWithNoDetail(String text) {
        try (LogCapture log = new LogCapture()) {
            assertThat(rig.with("log.exception-messages", false).start().failureOf(text))
                    .extracting(Status::getCode, Status::getDescription)
                    .containsExactly(Status.Code.INTERNAL, null);

            assertThat(rig.seen.notes)
                    .filteredOn(GrpcCallFailed.class::isInstance)
                    .singleElement()
                    .hasFieldOrPropertyWithValue("method", "test.Counter/One");
            assertThat(log.atLeast(java.util.logging.Level.WARNING))
                    .singleElement()
                    .asString()
                    .contains("test.Counter/One failed")
                    .doesNotContain("secret");
        }
    }

    @Test
    void anExceptionsMessageGoesToTheLogButNotToTheCaller() {
        try (LogCapture log = new LogCapture()) {
            assertThat(rig.start().failureOf("throws").getDescription()).isNull();

            assertThat(log.atLeast(java.util.logging.Level.WARNING))
                    .singleElement()
                    .asString()
                    .contains("test.Counter/One failed: java.lang.IllegalStateException: secret");
        }
    }

    @Test
    void aMalformedOrOversizedFrameHarmsNoOtherCall() {
        Rig.Received chatted = new Rig.Received();
        StreamObserver<Item> chat = rig.with("grpc.server.max-message-size", "1KiB")
                .start()
                .stubs
                .async
                .chat(chatted);
        MethodDescriptor.Marshaller<byte[]> raw = new MethodDescriptor.Marshaller<>() {
            @Override
            public InputStream stream(byte[] bytes) {
                return new ByteArrayInputStream(bytes);
            }

            @Override
            public byte[] parse(InputStream stream) {
                return new byte[0];
            }
        };
        MethodDescriptor<byte[], byte[]> method =
                CounterGrpc.getOneMethod().toBuilder(raw, raw).build();

        Throwable malformed = catchThrowable(() ->
                ClientCalls.blockingUnaryCall(rig.stubs.channel, method, CallOptions.DEFAULT, new byte[] {10, 99}));

        assertThat(Status.fromThrowable(malformed).getCode()).isIn(Status.Code.INTERNAL, Status.Code.UNKNOWN);
        assertThat(rig.failureOf("x".repeat(2000)).getCode()).isEqualTo(Status.Code.RESOURCE_EXHAUSTED);
        chat.onNext(item("still here"));
        chat.onCompleted();
        assertThat(chatted.end).succeedsWithin(SOON).isEqualTo(Status.OK);
        assertThat(chatted.items).hasSize(1);
    }

    @Test
    void theDefaultDeadlineStartsAnewWithEachCall() {
        rig.with("grpc.client.self.deadline", "3s").start();

        assertThat(rig.failureOf("until cancelled").getCode()).isEqualTo(Status.Code.DEADLINE_EXCEEDED);

        rig.awaitNote("cancelled");
        assertThat(rig.one("in time")).isEqualTo("in time");
    }

    @MessageClient
    interface Asks {
        @MessagePattern("time")
        String time();
    }

    @ApplicationScoped
    static class Answers {
        @MessagePattern("time")
        String time(@GrpcClient("self") CounterGrpc.CounterBlockingV2Stub self) throws Exception {
            return self.one(item("time")).getText();
        }
    }

    @Test
    void theDeadlineShrinksToThatOfTheCallOrRequestBeingServed() {
        rig.with("transport.url", "memory:")
                .with("group", "g")
                .with("consume", "*")
                .with("client.timeout", "30s")
                .start(Asks.class, Answers.class);

        assertThat(Integer.parseInt(rig.one("time"))).isBetween(70, 100);
        Item nested = rig.stubs.blocking.withDeadlineAfter(60, TimeUnit.SECONDS).one(item("nested time"));
        assertThat(Integer.parseInt(nested.getText())).isBetween(31, 60);
        assertThat(Integer.parseInt(rig.application.get(Asks.class).time())).isBetween(1, 30);
    }

    @Test
    void aCancellationReachesTheServiceAndEndsItsContext() {
        Future<Item> unary = rig.start().stubs.future.one(item("until cancelled"));
        Rig.Received chatted = new Rig.Received();
        StreamObserver<Item> chat = rig.stubs.async.chat(chatted);
        chat.onNext(item("one"));
        await().until(() -> chatted.items.size() == 1);
        rig.awaitNote("waiting");

        unary.cancel(true);
        chat.onError(new IOException());

        List.of("cancelled", "stream CANCELLED", "destroyed at 1").forEach(rig::awaitNote);
        assertThat(rig.seen.notes).noneMatch(GrpcCallFailed.class::isInstance);
    }

    @Test
    void callsBeyondTheLimitAreRefused() {
        Future<Item> blocked = rig.with("grpc.server.max-concurrent-calls", 1)
                .start()
                .stubs
                .future
                .one(item("blocks"));
        rig.awaitNote("blocked");

        assertThat(rig.failureOf("more").getCode()).isEqualTo(Status.Code.RESOURCE_EXHAUSTED);
        rig.seen.gate.countDown();
        assertThat(blocked).succeedsWithin(SOON);
    }

    abstract static class Tracing implements ServerInterceptor, ClientInterceptor {
        @Inject
        CounterService.Seen seen;

        @Inject
        GrpcCall served;

        abstract String name();

        @Override
        public <Q, A> ServerCall.Listener<Q> interceptCall(
                ServerCall<Q, A> call, Metadata headers, ServerCallHandler<Q, A> next) {
            seen.notes.add(name() + " serves " + served.method());
            return next.startCall(call, headers);
        }

        @Override
        public <Q, A> ClientCall<Q, A> interceptCall(MethodDescriptor<Q, A> method, CallOptions options, Channel next) {
            seen.notes.add(name() + " calls");
            return next.newCall(method, options);
        }
    }

    @ApplicationScoped
    @Priority(2)
    static class Inner extends Tracing {
        @Override
        String name() {
            return "inner";
        }
    }

    @ApplicationScoped
    @Priority(1)
    static class Outer extends Tracing {
        @Override
        String name() {
            return "outer";
        }
    }

    @Test
    void interceptorBeansRunInPriorityOrder() {
        rig.start(Inner.class, Outer.class).one("x");

        assertThat(rig.seen.notes)
                .startsWith(
                        "outer calls", "inner calls", "outer serves test.Counter/One", "inner serves test.Counter/One");
    }
}
