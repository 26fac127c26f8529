package dev.waybill.grpc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import dev.waybill.grpc.counter.CounterGrpc;
import dev.waybill.grpc.counter.Item;
import dev.waybill.grpc.internal.GrpcExtension;
import dev.waybill.tck.app.Application;
import dev.waybill.tck.broker.Loopback;
import io.grpc.Channel;
import io.grpc.Status;
import io.grpc.stub.StreamObserver;
import jakarta.enterprise.context.Dependent;
import jakarta.inject.Inject;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;

/** An application that serves the counter, and is a client of itself over a real socket. */
final class Rig implements AutoCloseable {
    final int port = Loopback.freePort();
    final CounterService.Seen seen = new CounterService.Seen();
    final Application.Builder builder = Application.of(
                    CounterService.class,
                    CounterService.Tally.class,
                    CounterService.Noting.class,
                    CounterService.Observer.class,
                    Stubs.class)
            .extension(GrpcExtension::new)
            .instance(CounterService.Seen.class, seen)
            .config("waybill.grpc.server.host", Loopback.HOST)
            .config("waybill.grpc.server.port", port)
            .config("waybill.grpc.server.plaintext", true)
            .config("waybill.grpc.client.self.target", Loopback.HOST + ":" + port)
            .config("waybill.grpc.client.self.plaintext", true)
            .config("waybill.grpc.client.self.deadline", "100s");
    Application application;
    Stubs stubs;

    @Dependent
    static class Stubs {
        @Inject
        @GrpcClient("self")
        CounterGrpc.CounterBlockingStub blocking;

        @Inject
        @GrpcClient("self")
        CounterGrpc.CounterStub async;

        @Inject
        @GrpcClient("self")
        CounterGrpc.CounterFutureStub future;

        @Inject
        @GrpcClient("self")
        Channel channel;
    }

    /** Gathers what a stream gives. */
    static final class Received implements StreamObserver<Item> {
        final List<Item> items = new CopyOnWriteArrayList<>();
        final CompletableFuture<Status> end = new CompletableFuture<>();

        @Override
        public void onNext(Item item) {
            items.add(item);
        }

        @Override
        public void onError(Throwable failure) {
            end.complete(Status.fromThrowable(failure));
        }

        @Override
        public void onCompleted() {
            end.complete(Status.OK);
        }
    }

    Rig with(String key, Object value) {
        builder.config("waybill." + key, value);
        return this;
    }

    Rig start(Class<?>... more) {
        application = builder.beans(more).start();
        stubs = application.get(Stubs.class);
        return this;
    }

    String one(String text) {
        return stubs.blocking.one(CounterService.item(text)).getText();
    }

    Status failureOf(String text) {
        return Status.fromThrowable(catchThrowable(() -> one(text)));
    }

    void awaitNote(Object note) {
        await().atMost(Duration.ofSeconds(60))
                .untilAsserted(() -> assertThat(seen.notes).contains(note));
    }

    @Override
    public void close() {
        seen.gate.countDown();
        if (application != null) {
            application.close();
        }
    }
}
