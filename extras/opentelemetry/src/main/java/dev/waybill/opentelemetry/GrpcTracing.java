package dev.waybill.opentelemetry;

import dev.waybill.grpc.internal.Statuses;
import dev.waybill.internal.cdi.SyntheticBeans;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.ClientInterceptor;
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
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.Scope;
import jakarta.annotation.Priority;
import jakarta.enterprise.context.Dependent;
import jakarta.enterprise.inject.literal.NamedLiteral;
import jakarta.enterprise.inject.spi.AfterBeanDiscovery;
import java.util.List;
import java.util.function.Supplier;

/** A span on each side of a gRPC call. Its priority puts it outside the application's interceptors. */
@Priority(0)
final class GrpcTracing implements ClientInterceptor, ServerInterceptor {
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
                Span span = begin(method, SpanKind.CLIENT, caller);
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
                                end(span, status);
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
        Span span = begin(call.getMethodDescriptor(), SpanKind.SERVER, parent);
        Context context = parent.with(span);
        ServerCall<Q, A> ending = new ForwardingServerCall.SimpleForwardingServerCall<>(call) {
            @Override
            public void close(Status status, Metadata trailers) {
                end(span, Statuses.asSent(status));
                super.close(status, trailers);
            }
        };
        try (Scope current = context.makeCurrent()) {
            return new Callbacks<>(next.startCall(ending, headers), context);
        } catch (RuntimeException | Error e) {
            end(span, Statuses.asSent(Status.fromThrowable(e)));
            throw e;
        }
    }

    /** The method is one that this process serves or calls, so its name is not the wire's to choose. */
    private Span begin(MethodDescriptor<?, ?> method, SpanKind kind, Context parent) {
        return signals.get()
                .tracer
                .spanBuilder(method.getFullMethodName())
                .setParent(parent)
                .setSpanKind(kind)
                .setAttribute("rpc.system", "grpc")
                .setAttribute("rpc.service", String.valueOf(method.getServiceName()))
                .setAttribute("rpc.method", String.valueOf(method.getBareMethodName()))
                .startSpan();
    }

    private static void end(Span span, Status status) {
        if (span.isRecording()) {
            Signals.end(
                    span.setAttribute("rpc.grpc.status_code", status.getCode().value()),
                    status.isOk() ? null : status.getCode().name());
        }
    }

    private static Metadata.Key<String> key(String name) {
        return Metadata.Key.of(name, Metadata.ASCII_STRING_MARSHALLER);
    }

    /** Runs a service's callbacks in the call's context. */
    private static final class Callbacks<Q> extends ServerCall.Listener<Q> {
        private final ServerCall.Listener<Q> service;
        private final Context context;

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
            end(Span.fromContext(context), Status.CANCELLED);
        }

        @Override
        public void onComplete() {
            run(service::onComplete);
            end(Span.fromContext(context), Status.OK);
        }

        private void run(Runnable callback) {
            try (Scope current = context.makeCurrent()) {
                callback.run();
            } catch (RuntimeException | Error e) {
                end(Span.fromContext(context), Statuses.asSent(Status.fromThrowable(e)));
                throw e;
            }
        }
    }
}
