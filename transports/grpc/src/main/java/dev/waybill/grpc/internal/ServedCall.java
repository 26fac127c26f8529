package dev.waybill.grpc.internal;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.waybill.grpc.GrpcCall;
import dev.waybill.grpc.GrpcCallFailed;
import dev.waybill.spi.Failures;
import io.grpc.Context;
import io.grpc.ForwardingServerCall;
import io.grpc.Grpc;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.Status;
import java.net.SocketAddress;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A call as its service sees it. Only a status that the service itself chose reaches the caller. */
final class ServedCall<Q, A> extends ForwardingServerCall.SimpleForwardingServerCall<Q, A> implements GrpcCall {
    private static final Context.Key<GrpcCall> CURRENT = Context.key("waybill-call");
    private static final Pattern TEXT_HEADER = Pattern.compile("[A-Za-z0-9._-]+(?<!(?i)-bin)");

    private final Metadata headers;
    private final Consumer<GrpcCallFailed> onFailure;
    private final Metadata trailers = new Metadata();
    private final io.grpc.@Nullable Deadline deadline = Context.current().getDeadline();
    private final AtomicBoolean closed = new AtomicBoolean();

    ServedCall(ServerCall<Q, A> call, Metadata headers, Consumer<GrpcCallFailed> onFailure) {
        super(call);
        this.headers = headers;
        this.onFailure = onFailure;
    }

    static GrpcCall current() {
        GrpcCall call = CURRENT.get();
        if (call == null) {
            throw new IllegalStateException("No gRPC call is being served on this thread");
        }
        return call;
    }

    Context attachTo(Context context) {
        return context.withValue(CURRENT, this);
    }

    Metadata requestHeaders() {
        return headers;
    }

    void fail(Throwable thrown) {
        Status status = Status.fromThrowable(thrown);
        if (Statuses.isOwn(status)) {
            close(status, requireNonNullElse(Status.trailersFromThrowable(thrown), new Metadata()));
        } else {
            hide(thrown);
        }
    }

    @Override
    public void close(Status status, Metadata given) {
        if (!Statuses.isOwn(status)) {
            hide(OutboundCalls.isDownstream(status) ? status.asRuntimeException() : requireNonNull(status.getCause()));
        } else if (!closed.getAndSet(true)) {
            given.merge(trailers);
            super.close(status, given);
        }
    }

    @Override
    public String method() {
        return getMethodDescriptor().getFullMethodName();
    }

    @Override
    public SocketAddress peer() {
        return requireNonNull(getAttributes().get(Grpc.TRANSPORT_ATTR_REMOTE_ADDR));
    }

    @Override
    public Optional<Duration> timeLeft() {
        return Optional.ofNullable(deadline)
                .map(end -> Duration.ofNanos(Math.max(0, end.timeRemaining(TimeUnit.NANOSECONDS))));
    }

    @Override
    public Metadata trailers() {
        return trailers;
    }

    @Override
    public @Nullable String header(String name) {
        return TEXT_HEADER.matcher(name).matches()
                ? headers.get(Metadata.Key.of(name, Metadata.ASCII_STRING_MARSHALLER))
                : null;
    }

    private void hide(Throwable cause) {
        // What a cancellation makes a service throw is no failure of its own.
        boolean cancelled = isCancelled()
                && (Failures.find(cause, InterruptedException.class).isPresent()
                        || OutboundCalls.isDownstream(Status.fromThrowable(cause)));
        if (!cancelled) {
            onFailure.accept(new GrpcCallFailed(method(), cause));
        }
        close(Status.INTERNAL, new Metadata());
    }
}
