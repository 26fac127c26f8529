package dev.waybill.grpc.internal;

import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.MethodDescriptor;
import java.util.function.Supplier;

/** Finds its channel at each call, so that a stub can be injected before deployment has ended. */
final class LazyChannel extends Channel {
    private final Supplier<Channel> channel;

    LazyChannel(Supplier<Channel> channel) {
        this.channel = channel;
    }

    @Override
    public <Q, A> ClientCall<Q, A> newCall(MethodDescriptor<Q, A> method, CallOptions options) {
        return channel.get().newCall(method, options);
    }

    @Override
    public String authority() {
        return channel.get().authority();
    }
}
