package dev.waybill.rabbitmq;

import com.rabbitmq.client.Address;
import com.rabbitmq.client.ShutdownSignalException;
import dev.waybill.MessagingException;
import dev.waybill.TransportUnavailableException;
import dev.waybill.spi.DeadLetterStore;
import dev.waybill.spi.Outgoing;
import dev.waybill.spi.QueueSpec;
import dev.waybill.spi.Source;
import dev.waybill.spi.Transport;
import java.io.IOException;
import java.net.SocketException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Two connections to one broker: an alarm blocks a connection that publishes, and consumers must go on acknowledging. */
final class RabbitTransport implements Transport {
    private static final System.Logger LOG = System.getLogger(RabbitTransport.class.getName());
    private static final Duration REBIND_EVERY = Duration.ofSeconds(5);
    /** A socket that is cut at once can lose the acknowledgements last written to it. */
    private static final Duration MIN_GOODBYE = Duration.ofMillis(250);

    private static final Duration MAX_GOODBYE = Duration.ofSeconds(2);

    private final RabbitSettings settings;
    private final Chores chores;
    private final Dialer dialer;
    private final Map<String, List<String>> bindings;
    /** Set by the first loss or close, after which the listener hears of no other. */
    private final AtomicBoolean ended = new AtomicBoolean();

    private volatile @Nullable Parts parts;

    RabbitTransport(
            RabbitSettings settings,
            Chores chores,
            AtomicReference<@Nullable Address> lastUsed,
            Map<String, List<String>> bindings) {
        this.bindings = bindings;
        this.settings = settings;
        this.chores = chores;
        this.dialer = new Dialer(settings, chores, lastUsed);
    }

    @Override
    public void open(Listener listener) {
        Link consuming = dialer.dial("consuming");
        Link publishing = dialer.dial("publishing");
        Topology topology = new Topology(consuming, settings, chores, bindings);
        topology.declareExchange();
        try {
            Sender sender = new Sender(publishing, topology, settings.exchange(), listener);
            parts = new Parts(
                    consuming,
                    publishing,
                    topology,
                    sender,
                    new Copier(publishing),
                    new Turns(consuming),
                    new ReplyTargets(consuming));
        } catch (IOException | ShutdownSignalException e) {
            throw Faults.unavailable("Cannot open a channel to RabbitMQ", e);
        }
        for (Link link : List.of(consuming, publishing)) {
            link.onLoss(cause -> {
                if (ended.compareAndSet(false, true)) {
                    listener.lost(Faults.unavailable("Lost the connection to RabbitMQ", cause));
                }
            });
        }
        var unused = chores.start(() -> keepBound(topology));
    }

    @Override
    public void declare(QueueSpec queue) {
        Parts open = parts();
        open.replyTargets().exclude(queue.name());
        open.topology().declare(queue);
    }

    @Override
    public Source source(QueueSpec queue) {
        Parts open = parts();
        try {
            return new RabbitSource(queue, open.consuming(), open.copier(), open.replyTargets(), chores);
        } catch (IOException | ShutdownSignalException e) {
            throw Faults.unavailable("Cannot read RabbitMQ queue '" + queue.name() + "'", e);
        }
    }

    @Override
    public void send(List<Outgoing> batch) {
        parts().sender().send(batch);
    }

    @Override
    public boolean trySend(Outgoing message) {
        Parts open = parts();
        return open.sender().trySend(message, open.copier()::isQuiet);
    }

    @Override
    public OptionalLong backlog(QueueSpec queue) {
        return OptionalLong.of(parts().topology().countReady(queue.name()));
    }

    @Override
    public DeadLetterStore deadLetters(QueueSpec queue) {
        Parts open = parts();
        return new DeadQueue(queue, open.consuming(), open.topology(), open.copier(), open.turns());
    }

    @Override
    public void retire(String group, String pattern) {
        parts().topology().retire(group, pattern);
    }

    @Override
    public void close(Duration grace) {
        boolean healthy = ended.compareAndSet(false, true);
        Parts open = parts;
        if (open != null && healthy) {
            flush(open, System.nanoTime() + grace.toNanos());
        }
        dialer.cut();
        if (open != null) {
            SocketException closed = new SocketException("the transport is closed");
            open.sender().failAll(closed);
            open.copier().failAll(closed);
        }
        chores.end();
    }

    private void flush(Parts open, long deadline) {
        try {
            if (open.publishing().isFlowing()) {
                open.sender().awaitConfirms(deadline);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        long left = Math.max(MIN_GOODBYE.toNanos(), Math.min(MAX_GOODBYE.toNanos(), deadline - System.nanoTime()));
        chores.attempt(Duration.ofNanos(left), () -> {
            open.consuming().close();
            open.publishing().close();
        });
    }

    private void keepBound(Topology topology) {
        try {
            while (!ended.get()) {
                Thread.sleep(REBIND_EVERY.toMillis());
                try {
                    if (topology.hasBindings() && !ended.get()) {
                        topology.rebind();
                    }
                } catch (MessagingException e) {
                    LOG.log(System.Logger.Level.DEBUG, "Cannot check the bindings; the next round tries again", e);
                }
            }
        } catch (InterruptedException closing) {
            Thread.currentThread().interrupt();
        }
    }

    private Parts parts() {
        Parts open = parts;
        if (open == null) {
            throw new TransportUnavailableException("The connection to RabbitMQ is not open");
        }
        return open;
    }

    private record Parts(
            Link consuming,
            Link publishing,
            Topology topology,
            Sender sender,
            Copier copier,
            Turns turns,
            ReplyTargets replyTargets) {}
}
