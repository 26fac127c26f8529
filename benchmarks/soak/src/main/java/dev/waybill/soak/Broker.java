package dev.waybill.soak;

import dev.waybill.tck.broker.PrivateServer;
import java.util.List;
import java.util.Optional;

/** The nodes of a private broker. Those that can form a cluster have subclasses, which know their leader. */
class Broker implements AutoCloseable {
    private final List<PrivateServer> nodes;

    Broker(List<? extends PrivateServer> nodes) {
        this.nodes = List.copyOf(nodes);
    }

    final List<PrivateServer> nodes() {
        return nodes;
    }

    final boolean isCluster() {
        return nodes.size() > 1;
    }

    /** Called once every queue is declared, and before any fault. */
    void secureDeclarations() {}

    /** Which of these running nodes leads the queue; empty if another does, or during an election. */
    Optional<PrivateServer> leaderAmong(List<PrivateServer> running) {
        return running.stream().findFirst();
    }

    @Override
    public final void close() {
        nodes.forEach(PrivateServer::close);
    }
}
