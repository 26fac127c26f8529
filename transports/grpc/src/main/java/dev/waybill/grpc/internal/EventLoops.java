package dev.waybill.grpc.internal;

import dev.waybill.internal.runtime.Participant;
import dev.waybill.internal.threads.Threads;
import io.grpc.netty.shaded.io.netty.channel.EventLoopGroup;
import io.grpc.netty.shaded.io.netty.channel.MultiThreadIoEventLoopGroup;
import io.grpc.netty.shaded.io.netty.channel.nio.NioIoHandler;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The application's own I/O threads. gRPC's shared ones would outlive it. */
final class EventLoops implements Participant {
    private final Threads threads;
    private @Nullable EventLoopGroup group;
    private boolean closed;

    EventLoops(Threads threads) {
        this.threads = threads;
    }

    synchronized EventLoopGroup group() {
        if (closed) {
            throw new IllegalStateException("The application has stopped");
        }
        if (group == null) {
            group = new MultiThreadIoEventLoopGroup(
                    Runtime.getRuntime().availableProcessors(), threads.platform("grpc"), NioIoHandler.newFactory());
        }
        return group;
    }

    @Override
    public synchronized void close(Duration grace) {
        closed = true;
        if (group != null) {
            group.shutdownGracefully(0, grace.toMillis(), TimeUnit.MILLISECONDS).awaitUninterruptibly(grace.toMillis());
        }
    }
}
