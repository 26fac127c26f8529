package dev.waybill.grpc.internal;

import static java.util.Objects.requireNonNullElse;

import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.ClientInterceptor;
import io.grpc.Deadline;
import io.grpc.ForwardingClientCall;
import io.grpc.ForwardingClientCallListener;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Gives each outbound call its deadline, and marks its failure as a downstream service's. */
final class OutboundCalls implements ClientInterceptor {
    private final Duration deadline;

    OutboundCalls(Duration deadline) {
        this.deadline = deadline;
    }

    /**
     * Whether the status came back from an outbound call. A service that rethrows it must not pass it on to its own
     * caller.
     */
    static boolean isDownstream(Status status) {
        return status.getCause() instanceof DownstreamFailure;
    }

    @Override
    public <Q, A> ClientCall<Q, A> interceptCall(MethodDescriptor<Q, A> method, CallOptions options, Channel next) {
        // gRPC itself shrinks it further, to that of an inbound gRPC call.
        Deadline own = requireNonNullElse(options.getDeadline(), after(deadline));
        Deadline limit =
                RequestDeadline.timeLeft().map(left -> own.minimum(after(left))).orElse(own);
        return new ForwardingClientCall.SimpleForwardingClientCall<>(
                next.newCall(method, options.withDeadline(limit))) {
            @Override
            public void start(Listener<A> listener, Metadata headers) {
                super.start(marking(listener, method.getFullMethodName()), headers);
            }
        };
    }

    private static Deadline after(Duration wait) {
        return Deadline.after(TimeUnit.NANOSECONDS.convert(wait), TimeUnit.NANOSECONDS);
    }

    private static <A> ClientCall.Listener<A> marking(ClientCall.Listener<A> listener, String method) {
        return new ForwardingClientCallListener.SimpleForwardingClientCallListener<>(listener) {
            @Override
            public void onClose(Status status, Metadata trailers) {
                super.onClose(
                        status.isOk() ? status : status.withCause(new DownstreamFailure(method, status.getCause())),
                        trailers);
            }
        };
    }

    private static final class DownstreamFailure extends Exception {
        private static final long serialVersionUID = 1L;

        DownstreamFailure(String method, @Nullable Throwable cause) {
            super("The call to " + method + " failed", cause, false, false);
        }
    }
}
