package dev.waybill.soak;

import dev.waybill.tck.broker.PrivateServer;
import java.util.List;
import java.util.Optional;

/** The nodes of a private broker. One of several nodes has a subclass, which knows the leader and how to replace it. */
class Broker implements AutoCloseable {
    private final List<PrivateServer> nodes;

    Broker(List<? extends PrivateServer> nodes) {
        this.nodes = List.copyOf(nodes);
    }

    /** The servers that store events. */
    final List<PrivateServer> nodes() {
        return nodes;
    }

    /** The servers that a client's URL names. */
    List<PrivateServer> hosts() {
        return nodes;
    }

    void start() {
        nodes.forEach(PrivateServer::start);
    }

    /** Which of these running nodes leads the queue; empty if another does, or during an election. */
    Optional<PrivateServer> leaderAmong(List<PrivateServer> running) {
        return running.stream().findFirst();
    }

    @Override
    public void close() {
        nodes.forEach(PrivateServer::close);
    }
}
