package dev.waybill.soak;

import static java.util.Objects.requireNonNull;

import dev.waybill.tck.broker.Loopback;
import dev.waybill.tck.broker.TcpProxy;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The links between a cluster's nodes, which are numbered from 0. Each node calls each other through a proxy of its own. */
final class Network implements AutoCloseable {
    private record Link(int from, int to) {}

    private final List<Integer> listeners;
    private final Map<Link, TcpProxy> proxies = new HashMap<>();

    Network(int size) {
        listeners = Stream.generate(Loopback::freePort).limit(size).toList();
        for (int from = 0; from < size; from++) {
            for (int to : peersOf(from)) {
                proxies.put(new Link(from, to), TcpProxy.to(listener(to)));
            }
        }
    }

    List<Integer> peersOf(int node) {
        return IntStream.range(0, listeners.size())
                .filter(peer -> peer != node)
                .boxed()
                .toList();
    }

    /** The port on which the node must listen for its peers. */
    int listener(int node) {
        return listeners.get(node);
    }

    /** The port that one node must call to reach another. */
    int route(int from, int to) {
        return requireNonNull(proxies.get(new Link(from, to))).port();
    }

    /** Nothing passes between the node and its peers, and nothing tells them so. */
    void isolate(int node) {
        proxies.forEach((link, proxy) -> {
            if (link.from() == node || link.to() == node) {
                proxy.hold();
            }
        });
    }

    void heal() {
        proxies.values().forEach(TcpProxy::resume);
    }

    @Override
    public void close() {
        proxies.values().forEach(TcpProxy::close);
    }
}
