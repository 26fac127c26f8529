package dev.waybill.opentelemetry;

import dev.waybill.grpc.internal.Statuses;
import dev.waybill.internal.cdi.SyntheticBeans;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.ClientInterceptor;
import io.grpc.Deadline;
import io.grpc.ForwardingClientCall;
import io.grpc.ForwardingClientCallListener;
import io.grpc.ForwardingServerCall;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.Status;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanBuilder;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.Scope;
import jakarta.annotation.Priority;
import jakarta.enterprise.context.Dependent;
import jakarta.enterprise.inject.literal.NamedLiteral;
import jakarta.enterprise.inject.spi.AfterBeanDiscovery;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A span on each side of a gRPC call. Its priority puts it outside the application's interceptors. */
@Priority(0)
final class GrpcTracing implements ClientInterceptor, ServerInterceptor {
    /** Any other status is the caller's mistake or choice. */
    private static final Set<Status.Code> SERVER_ERRORS = Set.of(
            Status.Code.UNKNOWN,
            Status.Code.DEADLINE_EXCEEDED,
            Status.Code.UNIMPLEMENTED,
            Status.Code.INTERNAL,
            Status.Code.UNAVAILABLE,
            Status.Code.DATA_LOSS);

    private static final Pattern HOST_AND_PORT = Pattern.compile("\\[?(.+?)]?(?::(\\d{1,5}))?");

    private final Supplier<Signals> signals;

    private GrpcTracing(Supplier<Signals> signals) {
        this.signals = signals;
    }

    static void addBeans(AfterBeanDiscovery event, Supplier<Signals> signals) {
        GrpcTracing tracing = new GrpcTracing(signals);
        for (Class<?> side : List.of(ClientInterceptor.class, ServerInterceptor.class)) {
            SyntheticBeans.add(
                    event,
                    GrpcTracing.class,
                    side,
                    NamedLiteral.of("waybill-tracing-" + side.getSimpleName()),
                    Dependent.class,
                    () -> tracing);
        }
    }

    @Override
    public <Q, A> ClientCall<Q, A> interceptCall(MethodDescriptor<Q, A> method, CallOptions options, Channel next) {
        Context caller = Context.current();
        return new ForwardingClientCall.SimpleForwardingClientCall<>(next.newCall(method, options)) {
            @Override
            public void start(Listener<A> listener, Metadata headers) {
                Span span = withServer(describe(method, SpanKind.CLIENT, caller), next.authority())
                        .startSpan();
                signals.get().inject(caller.with(span), (name, value) -> {
                    headers.discardAll(key(name));
                    headers.put(key(name), value);
                });
                super.start(
                        new ForwardingClientCallListener.SimpleForwardingClientCallListener<>(listener) {
                            @Override
                            public void onMessage(A message) {
                                caller.wrap(() -> super.onMessage(message)).run();
                            }

                            @Override
                            public void onClose(Status status, Metadata trailers) {
                                end(span, status, !status.isOk());
                                caller.wrap(() -> super.onClose(status, trailers))
                                        .run();
                            }
                        },
                        headers);
            }
        };
    }

    @Override
    public <Q, A> ServerCall.Listener<Q> interceptCall(
            ServerCall<Q, A> call, Metadata headers, ServerCallHandler<Q, A> next) {
        Context parent = signals.get().extract(name -> headers.get(key(name)));
        Span span =
                describe(call.getMethodDescriptor(), SpanKind.SERVER, parent).startSpan();
        Context context = parent.with(span);
        ServerCall<Q, A> ending = new ForwardingServerCall.SimpleForwardingServerCall<>(call) {
            @Override
            public void close(Status status, Metadata trailers) {
                endServed(span, Statuses.asSent(status));
                super.close(status, trailers);
            }
        };
        try (Scope current = context.makeCurrent()) {
            return new Callbacks<>(next.startCall(ending, headers), context);
        } catch (RuntimeException | Error e) {
            endServed(span, Statuses.asSent(Status.fromThrowable(e)));
            throw e;
        }
    }

    /** The method is one that this process serves or calls, so its name is not the wire's to choose. */
    private SpanBuilder describe(MethodDescriptor<?, ?> method, SpanKind kind, Context parent) {
        return signals.get()
                .tracer
                .spanBuilder(method.getFullMethodName())
                .setParent(parent)
                .setSpanKind(kind)
                .setAttribute("rpc.system.name", "grpc")
                .setAttribute("rpc.method", method.getFullMethodName());
    }

    private static SpanBuilder withServer(SpanBuilder span, String authority) {
        Matcher server = HOST_AND_PORT.matcher(authority);
        if (server.matches()) {
            span.setAttribute("server.address", server.group(1));
            if (server.group(2) != null) {
                span.setAttribute("server.port", Long.parseLong(server.group(2)));
            }
        }
        return span;
    }

    private static void endServed(Span span, Status status) {
        end(span, status, SERVER_ERRORS.contains(status.getCode()));
    }

    private static void end(Span span, Status status, boolean error) {
        if (span.isRecording()) {
            String code = status.getCode().name();
            Signals.end(span.setAttribute("rpc.status_code", code), error ? code : null);
        }
    }

    private static Metadata.Key<String> key(String name) {
        return Metadata.Key.of(name, Metadata.ASCII_STRING_MARSHALLER);
    }

    /** Runs a service's callbacks in the call's context. */
    private static final class Callbacks<Q> extends ServerCall.Listener<Q> {
        /** A caller cancels at its deadline, which comes a little before the server's copy of it. */
        private static final long DEADLINE_SKEW_MILLIS = 100;

        private final ServerCall.Listener<Q> service;
        private final Context context;
        private final @Nullable Deadline deadline = io.grpc.Context.current().getDeadline();

        Callbacks(ServerCall.Listener<Q> service, Context context) {
            this.service = service;
            this.context = context;
        }

        @Override
        public void onMessage(Q message) {
            run(() -> service.onMessage(message));
        }

        @Override
        public void onHalfClose() {
            run(service::onHalfClose);
        }

        @Override
        public void onReady() {
            run(service::onReady);
        }

        @Override
        public void onCancel() {
            run(service::onCancel);
            boolean late = deadline != null && deadline.timeRemaining(TimeUnit.MILLISECONDS) < DEADLINE_SKEW_MILLIS;
            endServed(Span.fromContext(context), late ? Status.DEADLINE_EXCEEDED : Status.CANCELLED);
        }

        @Override
        public void onComplete() {
            run(service::onComplete);
            endServed(Span.fromContext(context), Status.OK);
        }

        private void run(Runnable callback) {
            try (Scope current = context.makeCurrent()) {
                callback.run();
            } catch (RuntimeException | Error e) {
                endServed(Span.fromContext(context), Statuses.asSent(Status.fromThrowable(e)));
                throw e;
            }
        }
    }
}
