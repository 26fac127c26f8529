package dev.waybill.grpc;

import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import dev.waybill.grpc.counter.CounterGrpc;
import dev.waybill.grpc.counter.Item;
import io.grpc.Metadata;
import io.grpc.Status;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import jakarta.annotation.PreDestroy;
import jakarta.annotation.Priority;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.context.RequestScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import jakarta.interceptor.AroundInvoke;
import jakarta.interceptor.Interceptor;
import jakarta.interceptor.InterceptorBinding;
import jakarta.interceptor.InvocationContext;
import java.io.IOException;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/** The service under test. The text of a unary call says what it should do. */
@GrpcService
@CounterService.Noted
public class CounterService extends CounterGrpc.CounterImplBase {
    static final Metadata.Key<String> NOTE = Metadata.Key.of("note", Metadata.ASCII_STRING_MARSHALLER);

    /** What the application saw, and the gate that its blocked calls wait at. */
    public static class Seen {
        final List<Object> notes = new CopyOnWriteArrayList<>();
        final CountDownLatch gate = new CountDownLatch(1);
        final AtomicInteger spread = new AtomicInteger();
    }

    @InterceptorBinding
    @Retention(RetentionPolicy.RUNTIME)
    public @interface Noted {}

    @Noted
    @Interceptor
    @Priority(1)
    public static class Noting {
        @Inject
        Seen seen;

        @AroundInvoke
        Object around(InvocationContext call) throws Exception {
            seen.notes.add("intercepted " + call.getMethod().getName());
            return call.proceed();
        }
    }

    @RequestScoped
    public static class Tally {
        @Inject
        Seen seen;

        private int count;

        int next() {
            return ++count;
        }

        @PreDestroy
        void destroyed() {
            seen.notes.add("destroyed at " + count);
        }
    }

    @ApplicationScoped
    public static class Observer {
        void failed(@Observes GrpcCallFailed event, Seen seen) {
            seen.notes.add(event);
        }
    }

    @Inject
    Seen seen;

    @Inject
    Tally tally;

    @Inject
    GrpcCall call;

    @Inject
    @GrpcClient("self")
    CounterGrpc.CounterBlockingStub self;

    static Item item(String text) {
        return Item.newBuilder().setText(text).build();
    }

    @Override
    public void one(Item request, StreamObserver<Item> answer) {
        String text = request.getText();
        switch (text) {
            case "missing" ->
                throw Status.NOT_FOUND.withDescription("no such item").asRuntimeException();
            case "denied" -> answer.onError(Status.PERMISSION_DENIED.asException());
            case "throws" -> throw new IllegalStateException("secret");
            case "error" -> throw new NoClassDefFoundError("secret");
            case "reports" -> answer.onError(new IOException("secret"));
            case "downstream" -> reply(answer, self.one(item("missing")).getText());
            case "relays" ->
                answer.onError(catchThrowable(
                        () -> reply(answer, self.one(item("missing")).getText())));
            case "time" ->
                reply(answer, Long.toString(call.timeLeft().orElseThrow().toSeconds()));
            case "nested time" -> reply(answer, self.one(item("time")).getText());
            case "call" -> {
                call.trailers().put(NOTE, "bye");
                reply(answer, call.method() + " " + call.header("NOTE") + " " + call.header("a b") + " " + call.peer());
            }
            case "blocks" -> {
                block();
                reply(answer, text);
            }
            case "until cancelled" -> {
                seen.notes.add("waiting");
                await().pollInSameThread().until(call::isCancelled);
                seen.notes.add("cancelled");
            }
            default -> reply(answer, text);
        }
    }

    @Override
    public StreamObserver<Item> collect(StreamObserver<Item> answer) {
        return receiving(item -> tally.next(), () -> reply(answer, "got " + (tally.next() - 1)));
    }

    /** Sends as fast as the caller reads. */
    @Override
    public void spread(Item request, StreamObserver<Item> answer) {
        ServerCallStreamObserver<Item> stream = (ServerCallStreamObserver<Item>) answer;
        stream.setOnReadyHandler(() -> {
            while (stream.isReady() && seen.spread.get() < request.getNumber()) {
                stream.onNext(request.toBuilder().setNumber(tally.next()).build());
                if (seen.spread.incrementAndGet() == request.getNumber()) {
                    stream.onCompleted();
                }
            }
            seen.notes.add("paused");
        });
    }

    @Override
    public StreamObserver<Item> chat(StreamObserver<Item> answer) {
        return receiving(
                item -> answer.onNext(item.toBuilder().setNumber(tally.next()).build()), answer::onCompleted);
    }

    private void block() {
        seen.notes.add("blocked");
        try {
            seen.gate.await();
        } catch (InterruptedException e) {
            seen.notes.add("interrupted");
            throw new IllegalStateException(e);
        }
    }

    private static void reply(StreamObserver<Item> answer, String text) {
        answer.onNext(item(text));
        answer.onCompleted();
    }

    private StreamObserver<Item> receiving(Consumer<Item> each, Runnable end) {
        return new StreamObserver<>() {
            @Override
            public void onNext(Item item) {
                each.accept(item);
            }

            @Override
            public void onError(Throwable failure) {
                seen.notes.add("stream " + Status.fromThrowable(failure).getCode());
            }

            @Override
            public void onCompleted() {
                end.run();
            }
        };
    }
}
