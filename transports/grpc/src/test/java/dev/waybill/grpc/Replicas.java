package dev.waybill.grpc;

import dev.waybill.tck.broker.Loopback;
import io.grpc.EquivalentAddressGroup;
import io.grpc.NameResolver;
import io.grpc.NameResolverProvider;
import io.grpc.NameResolverRegistry;
import io.grpc.StatusOr;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** A name with several loopback addresses. As in DNS, a client learns of a change only when it asks again. */
final class Replicas extends NameResolverProvider implements AutoCloseable {
    final List<Integer> ports = new CopyOnWriteArrayList<>();
    private final String scheme = "replicas" + Loopback.freePort();

    Replicas() {
        NameResolverRegistry.getDefaultRegistry().register(this);
    }

    String target() {
        return scheme + ":///counter";
    }

    @Override
    public NameResolver newNameResolver(URI target, NameResolver.Args arguments) {
        return new NameResolver() {
            private Listener2 listener;

            @Override
            public String getServiceAuthority() {
                return "counter";
            }

            @Override
            public void start(Listener2 given) {
                listener = given;
                refresh();
            }

            @Override
            public void refresh() {
                List<EquivalentAddressGroup> addresses = ports.stream()
                        .map(port -> new EquivalentAddressGroup(
                                new InetSocketAddress(InetAddress.getLoopbackAddress(), port)))
                        .toList();
                listener.onResult(ResolutionResult.newBuilder()
                        .setAddressesOrError(StatusOr.fromValue(addresses))
                        .build());
            }

            @Override
            public void shutdown() {}
        };
    }

    @Override
    public String getDefaultScheme() {
        return scheme;
    }

    @Override
    protected boolean isAvailable() {
        return true;
    }

    @Override
    protected int priority() {
        return 0;
    }

    @Override
    public void close() {
        NameResolverRegistry.getDefaultRegistry().deregister(this);
    }
}
