package dev.waybill.grpc.internal;

import dev.waybill.grpc.GrpcCallFailed;
import dev.waybill.internal.cdi.AddOn;
import dev.waybill.internal.threads.Signal;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.Status;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.RejectedExecutionException;

/** Admits calls, and knows those that are running. It runs on an I/O thread. */
final class InboundCalls implements ServerInterceptor {
    private static final Logger LOG = System.getLogger(InboundCalls.class.getName());
    private static final Duration AFTER_INTERRUPT = Duration.ofMillis(500);

    private final int limit;
    private final AddOn.Context context;
    private final Set<CallThread<?, ?>> running = ConcurrentHashMap.newKeySet();
    private final Signal ended = new Signal();
    private volatile boolean refusing;
    private volatile boolean suspended;

    InboundCalls(int limit, AddOn.Context context) {
        this.limit = limit;
        this.context = context;
    }

    @Override
    public <Q, A> ServerCall.Listener<Q> interceptCall(
            ServerCall<Q, A> call, Metadata headers, ServerCallHandler<Q, A> next) {
        CallThread<Q, A> thread =
                new CallThread<>(new ServedCall<>(call, headers, this::failed), next, context.scopes());
        // Registered before the check, so that either a stop waits for this call or this call sees the stop.
        running.add(thread);
        Status refusal = null;
        if (refusing) {
            refusal = Status.UNAVAILABLE.withDescription("The server is stopping");
        } else if (suspended) {
            refusal = Status.UNAVAILABLE.withDescription("The server is suspended");
        } else if (running.size() > limit) {
            refusal = Status.RESOURCE_EXHAUSTED.withDescription("The server is at its max-concurrent-calls");
        } else if (!start(thread)) {
            refusal = Status.UNAVAILABLE.withDescription("The server has no thread to spare");
        }
        if (refusal == null) {
            return thread;
        }
        end(thread);
        call.close(refusal, new Metadata());
        return new ServerCall.Listener<>() {};
    }

    void refuseNew() {
        refusing = true;
    }

    void setSuspended(boolean now) {
        suspended = now;
        ended.wake();
    }

    boolean isSuspended() {
        return suspended;
    }

    void awaitSuspended() {
        ended.await(() -> running.isEmpty() || !suspended);
    }

    void awaitNone(Duration wait) {
        ended.await(running::isEmpty, wait);
    }

    void abandon() {
        List<String> late = running.stream().map(CallThread::interrupt).sorted().toList();
        if (!late.isEmpty()) {
            LOG.log(Level.WARNING, "These gRPC calls outlasted waybill.grace and were cancelled: " + late);
            awaitNone(AFTER_INTERRUPT);
        }
    }

    private boolean start(CallThread<?, ?> thread) {
        try {
            context.threads().application().execute(() -> {
                try {
                    thread.serve();
                } finally {
                    end(thread);
                }
            });
            return true;
        } catch (RejectedExecutionException e) {
            return false;
        }
    }

    private void end(CallThread<?, ?> thread) {
        running.remove(thread);
        ended.wake();
    }

    private void failed(GrpcCallFailed event) {
        context.failures().failed(event.method(), () -> "The gRPC call " + event.method() + " failed", event.cause());
        context.observers().fire(event);
    }
}
