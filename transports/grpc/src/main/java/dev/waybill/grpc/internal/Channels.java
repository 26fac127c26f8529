package dev.waybill.grpc.internal;

import static java.util.Objects.requireNonNull;

import dev.waybill.internal.cdi.AddOn;
import dev.waybill.internal.contract.Names;
import dev.waybill.internal.runtime.Participant;
import dev.waybill.internal.threads.Threads;
import dev.waybill.internal.time.Deadline;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.ClientInterceptor;
import io.grpc.ClientInterceptors;
import io.grpc.ManagedChannel;
import io.grpc.MethodDescriptor;
import io.grpc.netty.shaded.io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.shaded.io.netty.channel.socket.nio.NioSocketChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;

/** One channel for each client name, opened at its first call and closed after the handlers that use it. */
final class Channels implements Participant {
    private final Map<String, ClientKeys> keys = new HashMap<>();
    private final Map<String, Channel> intercepted = new ConcurrentHashMap<>();
    private final List<ManagedChannel> opened = new CopyOnWriteArrayList<>();
    private final List<ClientInterceptor> interceptors;
    private final EventLoops loops;
    private final Threads threads;

    Channels(Set<String> names, EventLoops loops, AddOn.Context context) {
        this.loops = loops;
        this.threads = context.threads();
        this.interceptors = context.beans().instances(ClientInterceptor.class);
        for (String name : names) {
            Names.checkWord(name).ifPresent(problem -> context.problems().add("@GrpcClient", problem));
            keys.put(name, ClientKeys.of(name, context.settings()));
        }
    }

    Channel get(String name) {
        return intercepted.computeIfAbsent(name, this::open);
    }

    @Override
    public void close(Duration grace) {
        Deadline deadline = Deadline.after(grace);
        opened.forEach(ManagedChannel::shutdown);
        try {
            for (ManagedChannel channel : opened) {
                channel.awaitTermination(deadline.left().toNanos(), TimeUnit.NANOSECONDS);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            opened.forEach(ManagedChannel::shutdownNow);
        }
    }

    private Channel open(String name) {
        ClientKeys client = requireNonNull(keys.get(name));
        Channel usual = connect(client, client.keepalive().interval());
        // A channel connects at its first call, so this one costs nothing unless there is such a call.
        Channel forLongCalls = connect(client, Keepalive.ALWAYS_ACCEPTED);
        long longestUsual = client.keepalive().longestCall().toNanos();
        List<ClientInterceptor> chain = new ArrayList<>(interceptors);
        chain.add(new OutboundCalls(client.deadline()));
        chain.add(new ClientInterceptor() {
            @Override
            public <Q, A> ClientCall<Q, A> interceptCall(
                    MethodDescriptor<Q, A> method, CallOptions options, Channel next) {
                long left = requireNonNull(options.getDeadline()).timeRemaining(TimeUnit.NANOSECONDS);
                return (left > longestUsual ? forLongCalls : next).newCall(method, options);
            }
        });
        return ClientInterceptors.interceptForward(usual, chain);
    }

    private Channel connect(ClientKeys client, Duration keepalive) {
        ManagedChannel channel = NettyChannelBuilder.forTarget(client.target(), client.credentials())
                .eventLoopGroup(loops.group())
                .channelType(NioSocketChannel.class)
                .executor(threads.application())
                .offloadExecutor(threads.internal())
                .maxInboundMessageSize(client.maxMessageSize())
                .defaultLoadBalancingPolicy(client.loadBalancing())
                .keepAliveTime(TimeUnit.NANOSECONDS.convert(keepalive), TimeUnit.NANOSECONDS)
                .keepAliveTimeout(Keepalive.PING_TIMEOUT.toNanos(), TimeUnit.NANOSECONDS)
                .build();
        opened.add(channel);
        return channel;
    }
}
