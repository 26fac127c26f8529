package dev.waybill.nats;

import dev.waybill.spi.DeadLetterStore;
import dev.waybill.spi.ExclusiveSource;
import dev.waybill.spi.MonitoredTransport;
import dev.waybill.spi.Outgoing;
import dev.waybill.spi.QueueSpec;
import dev.waybill.spi.Source;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Events on JetStream, and requests on the core NATS beneath it. */
final class JetStreamTransport implements MonitoredTransport {
    private final NatsClient client;
    private final boolean requiresPersistence;
    private final CoreTransport core;
    private final Topology topology;
    private final Publisher publisher;
    private final IsolationCheck isolation;
    private volatile boolean hasOwners;

    JetStreamTransport(NatsClient client, int replicas, long streamBytes, boolean requiresPersistence) {
        this.requiresPersistence = requiresPersistence;
        this.client = client;
        core = new CoreTransport(client);
        topology = new Topology(client, replicas, streamBytes);
        publisher = new Publisher(client);
        isolation = new IsolationCheck(client);
    }

    @Override
    public void open(Listener listener) {
        core.open(listener);
        if (requiresPersistence) {
            ServerVersions.refuseIfLossy(client.connection().getServerInfo().getVersion());
        }
        publisher.start();
        isolation.start(listener);
    }

    @Override
    public boolean isAlive() {
        return core.isAlive();
    }

    @Override
    public void declare(QueueSpec queue) {
        core.declare(queue);
        if (!queue.request()) {
            isolation.watch(Names.of(queue).events());
            topology.declare(queue);
        }
    }

    @Override
    public Source source(QueueSpec queue) {
        return queue.request() ? core.source(queue) : new JetStreamSource(client, topology, queue, false);
    }

    @Override
    public @Nullable ExclusiveSource tryOwn(QueueSpec queue, String owner) {
        if (!hasOwners) {
            topology.declareOwners(Names.of(queue));
        }
        // After a failure the stream is looked for again, in case it was deleted.
        hasOwners = false;
        ExclusiveSource source = OwnedSource.tryOpen(client, topology, queue, owner);
        hasOwners = true;
        return source;
    }

    @Override
    public Source listen(QueueSpec queue) {
        core.declare(queue);
        isolation.watch(Names.of(queue).events());
        return new ListenerSource(client, topology, queue);
    }

    @Override
    public boolean exists(QueueSpec queue) {
        return topology.exists(Names.of(queue));
    }

    @Override
    public void send(List<Outgoing> batch) {
        for (Outgoing message : batch) {
            if (message.kind() == Outgoing.Kind.EVENT) {
                if (!isolation.hasStream()) {
                    isolation.watch(Names.events(message.pattern()));
                }
                publisher.send(message);
            } else {
                core.send(message);
            }
        }
    }

    @Override
    public boolean sendsInline() {
        return true;
    }

    @Override
    public OptionalLong backlog(QueueSpec queue) {
        return OptionalLong.of(topology.countPending(Names.of(queue)));
    }

    @Override
    public DeadLetterStore deadLetters(QueueSpec queue) {
        topology.declareDead(queue);
        return new DeadLetterStream(client, topology, queue);
    }

    @Override
    public void retire(String group, String pattern) {
        topology.retire(Names.of(group, pattern));
    }

    @Override
    public void close(Duration grace) {
        long began = System.nanoTime();
        publisher.awaitConfirms(grace);
        core.close(grace.minusNanos(System.nanoTime() - began));
        publisher.failUnconfirmed();
    }
}
