package dev.waybill.internal.memory;

import dev.waybill.MessagingException;
import dev.waybill.NoRouteException;
import dev.waybill.TransportUnavailableException;
import dev.waybill.internal.time.Timekeeper;
import dev.waybill.spi.DeadLetterStore;
import dev.waybill.spi.ExclusiveSource;
import dev.waybill.spi.Outgoing;
import dev.waybill.spi.QueueSpec;
import dev.waybill.spi.ReplyAddress;
import dev.waybill.spi.Source;
import dev.waybill.spi.Transport;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** One application's connection to a {@link MemoryBroker}. */
final class MemoryTransport implements Transport {
    private final MemoryBroker broker;
    private final Timekeeper time;
    private final String address = UUID.randomUUID().toString();
    private final Set<MemorySource> sources = ConcurrentHashMap.newKeySet();
    private volatile boolean closed;

    MemoryTransport(MemoryBroker broker, Timekeeper time) {
        this.broker = broker;
        this.time = time;
    }

    @Override
    public void open(Listener listener) {
        broker.connect(address, listener);
    }

    @Override
    public void declare(QueueSpec queue) {
        broker.declare(queue);
    }

    @Override
    public Source source(QueueSpec queue) {
        return register(new MemorySource(broker.declare(queue), queue, queue.lease(), time, sources::remove));
    }

    @Override
    public @Nullable ExclusiveSource tryOwn(QueueSpec spec, String owner) {
        MemoryQueue queue = broker.declare(spec);
        return queue.tryOwn()
                ? register(new MemorySource.Exclusive(queue, spec, time, source -> {
                    sources.remove(source);
                    queue.disown();
                }))
                : null;
    }

    @Override
    public Source listen(QueueSpec spec) {
        String name = broker.listenerName(spec);
        return register(new MemorySource.Exclusive(broker.bind(name, spec), spec, time, source -> {
            sources.remove(source);
            broker.delete(name);
        }));
    }

    @Override
    public boolean exists(QueueSpec queue) {
        return broker.has(queue);
    }

    private <S extends MemorySource> S register(S source) {
        sources.add(source);
        if (closed) {
            source.close();
        }
        return source;
    }

    @Override
    public boolean sendsInline() {
        return true;
    }

    @Override
    public void send(List<Outgoing> batch) {
        for (Outgoing outgoing : batch) {
            try {
                send(outgoing);
                outgoing.confirm();
            } catch (MessagingException e) {
                outgoing.fail(e);
            }
        }
    }

    private void send(Outgoing outgoing) {
        if (closed) {
            throw new TransportUnavailableException("The connection is closed");
        }
        boolean request = outgoing.kind() == Outgoing.Kind.REQUEST;
        MemoryMessage message = new MemoryMessage(
                outgoing.pattern(),
                outgoing.id(),
                outgoing.contentType(),
                outgoing.headers(),
                outgoing.body(),
                request ? new ReplyAddress(address, outgoing.id()) : null,
                request ? time.nanoTime() : 0);
        if (outgoing.kind() == Outgoing.Kind.REPLY) {
            broker.reply(outgoing.replyTo(), message);
        } else if (!broker.route(message) && outgoing.requiresConsumer()) {
            throw new NoRouteException(outgoing.pattern());
        }
    }

    @Override
    public OptionalLong backlog(QueueSpec queue) {
        return OptionalLong.of(broker.declare(queue).backlog());
    }

    @Override
    public DeadLetterStore deadLetters(QueueSpec queue) {
        return new MemoryDeadLetters(broker.declare(queue), queue, time);
    }

    @Override
    public void retire(String group, String pattern) {
        broker.deleteQueue(group, pattern);
    }

    @Override
    public void close(Duration grace) {
        closed = true;
        broker.disconnect(address);
        sources.forEach(MemorySource::close);
    }
}
