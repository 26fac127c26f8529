package dev.waybill.grpc.internal;

import dev.waybill.internal.dispatch.DeliveryScope;
import io.grpc.Context;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs all callbacks of one call on one thread, since CDI has no portable way to move a request context between threads.
 * Flow control bounds the callbacks that can wait.
 */
final class CallThread<Q, A> extends ServerCall.Listener<Q> {
    private record Callback<Q>(Consumer<ServerCall.Listener<Q>> action, boolean last) {}

    private final ServedCall<Q, A> call;
    private final ServerCallHandler<Q, A> service;
    private final Supplier<DeliveryScope> scopes;
    private final Context context;
    private final BlockingQueue<Callback<Q>> callbacks = new LinkedBlockingQueue<>();
    private @Nullable Thread thread;
    private boolean over;

    CallThread(ServedCall<Q, A> call, ServerCallHandler<Q, A> service, Supplier<DeliveryScope> scopes) {
        this.call = call;
        this.service = service;
        this.scopes = scopes;
        this.context = call.attachTo(Context.current());
    }

    void serve() {
        setThread(Thread.currentThread());
        Context outer = context.attach();
        try (DeliveryScope scope = scopes.get()) {
            runCallbacks(service.startCall(call, call.requestHeaders()));
        } catch (Throwable e) {
            call.fail(e);
            // It counts as running until its status has left.
            runCallbacks(new ServerCall.Listener<>() {});
        } finally {
            context.detach(outer);
            setThread(null);
        }
    }

    /** Returns the method's name. */
    @SuppressWarnings("Interruption") // The lock ties it to this call.
    synchronized String interrupt() {
        if (thread != null) {
            thread.interrupt();
        }
        return call.method();
    }

    @Override
    public void onMessage(Q message) {
        callbacks.add(new Callback<>(listener -> listener.onMessage(message), false));
    }

    @Override
    public void onHalfClose() {
        callbacks.add(new Callback<>(ServerCall.Listener::onHalfClose, false));
    }

    @Override
    public void onReady() {
        callbacks.add(new Callback<>(ServerCall.Listener::onReady, false));
    }

    @Override
    public void onCancel() {
        callbacks.add(new Callback<>(ServerCall.Listener::onCancel, true));
    }

    @Override
    public void onComplete() {
        callbacks.add(new Callback<>(ServerCall.Listener::onComplete, true));
    }

    private void runCallbacks(ServerCall.Listener<Q> listener) {
        boolean failed = false;
        while (!over) {
            try {
                Callback<Q> next = callbacks.take();
                over = next.last();
                if (!failed || over) {
                    next.action().accept(listener);
                }
            } catch (InterruptedException e) {
                // The stop that interrupts also cancels, so the last callback is on its way.
            } catch (Throwable e) {
                failed = true;
                call.fail(e);
            }
        }
    }

    private synchronized void setThread(@Nullable Thread current) {
        thread = current;
        var unused = Thread.interrupted();
    }
}
