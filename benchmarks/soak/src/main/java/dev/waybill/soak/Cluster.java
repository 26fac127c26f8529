package dev.waybill.soak;

import dev.waybill.tck.broker.PrivateServer;
import java.util.List;

/** Nodes that elect their leader, and that reach each other only through a {@link Network}. */
abstract class Cluster extends Broker {
    static final int SIZE = 3;

    private final Network network;

    /** The nodes are in the network's order. */
    Cluster(List<? extends PrivateServer> nodes, Network network) {
        super(nodes);
        this.network = network;
    }

    /** Whether a new client can log in to the node. */
    abstract boolean admitsClient(PrivateServer node);

    /** Whether the other nodes take on the clients of an isolated one. */
    boolean servesThroughPartition() {
        return true;
    }

    /** Cuts the node off from the other nodes, but not from clients. Returns what undoes that. */
    final Runnable partition(PrivateServer node) {
        network.isolate(nodes().indexOf(node));
        return network::heal;
    }

    @Override
    public final void close() {
        super.close();
        network.close();
    }
}
