package dev.waybill.grpc.internal;

import dev.waybill.MessagingException;
import dev.waybill.internal.cdi.AddOn;
import dev.waybill.internal.runtime.Participant;
import dev.waybill.internal.time.Deadline;
import dev.waybill.spi.Failures;
import io.grpc.Server;
import io.grpc.ServerInterceptor;
import io.grpc.ServerInterceptors;
import io.grpc.ServerServiceDefinition;
import io.grpc.health.v1.HealthCheckResponse.ServingStatus;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import io.grpc.netty.shaded.io.netty.channel.socket.nio.NioServerSocketChannel;
import io.grpc.protobuf.services.HealthStatusManager;
import io.grpc.protobuf.services.ProtoReflectionServiceV1;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The server, from binding its port to cancelling what outlasts the grace period. */
final class GrpcServer implements Participant {
    private static final long HEALTH_PERIOD = TimeUnit.MILLISECONDS.toNanos(250);
    private static final long KEEPALIVE_SECONDS = 30;

    private final ServerKeys keys;
    private final List<ServerServiceDefinition> services;
    private final List<ServerInterceptor> interceptors;
    private final EventLoops loops;
    private final AddOn.Context context;
    private final InboundCalls calls;
    private final HealthStatusManager health = new HealthStatusManager();
    private volatile @Nullable Server server;
    private volatile int port;
    private boolean stopping;

    GrpcServer(ServerKeys keys, List<ServerServiceDefinition> services, EventLoops loops, AddOn.Context context) {
        this.keys = keys;
        this.services = services;
        this.loops = loops;
        this.context = context;
        calls = new InboundCalls(keys.maxConcurrentCalls, context);
        interceptors = new ArrayList<>(List.of(calls));
        interceptors.addAll(context.beans().instances(ServerInterceptor.class));
    }

    @Override
    @SuppressWarnings("AddressSelection") // A server binds one address.
    public void start() {
        NettyServerBuilder builder = NettyServerBuilder.forAddress(
                        new InetSocketAddress(keys.host, keys.port), keys.credentials)
                .bossEventLoopGroup(loops.group())
                .workerEventLoopGroup(loops.group())
                .channelType(NioServerSocketChannel.class)
                // InboundCalls moves each call to a thread of its own.
                .directExecutor()
                .maxInboundMessageSize(keys.maxMessageSize)
                // A client looks for new replicas only when a connection ends. Running calls may finish on the old one.
                .maxConnectionAge(TimeUnit.NANOSECONDS.convert(keys.maxConnectionAge), TimeUnit.NANOSECONDS)
                // The calls of a client that has died would otherwise keep their threads for two hours.
                .keepAliveTime(KEEPALIVE_SECONDS, TimeUnit.SECONDS)
                .permitKeepAliveTime(Keepalive.SHORTEST.toSeconds() / 2, TimeUnit.SECONDS)
                .permitKeepAliveWithoutCalls(true)
                // Outside the application's interceptors, since probes carry no credentials.
                .addService(health.getHealthService());
        services.forEach(service -> builder.addService(ServerInterceptors.interceptForward(service, interceptors)));
        if (keys.reflection) {
            builder.addService(
                    ServerInterceptors.interceptForward(ProtoReflectionServiceV1.newInstance(), interceptors));
        }
        followReadiness();
        Server built = builder.build();
        server = built;
        try {
            port = built.start().getPort();
        } catch (IOException e) {
            throw new MessagingException(
                    "waybill.grpc.server.port: cannot listen on " + keys.host + ":" + keys.port + " ("
                            + Failures.summary(e) + "); free the port, or choose another",
                    e);
        }
    }

    @Override
    public void setSuspended(boolean suspended) {
        calls.setSuspended(suspended);
    }

    @Override
    public void awaitSuspended() {
        calls.awaitSuspended();
    }

    @Override
    public void stopIntake() {
        synchronized (this) {
            stopping = true;
            health.enterTerminalState();
        }
        calls.refuseNew();
        Optional.ofNullable(server).ifPresent(Server::shutdown);
    }

    /** Waits for the application's calls alone, since a health watch never ends by itself. */
    @Override
    public void awaitStop(Deadline deadline) {
        calls.awaitNone(deadline.left());
        Optional.ofNullable(server).ifPresent(Server::shutdownNow);
        calls.abandon();
    }

    @Override
    public void close(Duration grace) {
        Server built = server;
        try {
            if (built != null) {
                built.shutdownNow().awaitTermination(grace.toNanos(), TimeUnit.NANOSECONDS);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public Map<String, String> details() {
        return Map.of("grpc server", "up on port " + port);
    }

    private synchronized void followReadiness() {
        if (stopping) {
            return;
        }
        boolean serving = context.engine().get().status().ready() && !calls.isSuspended();
        ServingStatus now = serving ? ServingStatus.SERVING : ServingStatus.NOT_SERVING;
        health.setStatus(HealthStatusManager.SERVICE_NAME_ALL_SERVICES, now);
        services.forEach(
                service -> health.setStatus(service.getServiceDescriptor().getName(), now));
        context.time().schedule(HEALTH_PERIOD, this::followReadiness);
    }
}
