package dev.waybill.rabbitmq;

import dev.waybill.MessagingException;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.ExclusiveSource;
import dev.waybill.spi.QueueSpec;
import java.io.IOException;
import java.time.Duration;
import java.util.List;

/**
 * Hears a broadcast through a queue of its own, which the broker deletes once it has had no consumer for a minute.
 *
 * <p>It is a quorum queue. An exclusive one can stay bound while its node is down, and the broker then refuses every event
 * of the pattern.
 */
final class ListenerSource extends RabbitSource implements ExclusiveSource {
    private static final System.Logger LOG = System.getLogger(ListenerSource.class.getName());
    /** From 4.0 each bind can be a write to the cluster's log. */
    private static final Duration REBIND_EVERY = Duration.ofSeconds(30);

    private static final Duration EXPIRY = Duration.ofMinutes(1);

    private final TopologyCommands commands;
    private final String name;
    private final Runnable bind;
    private long boundAt = System.nanoTime();

    private ListenerSource(QueueSpec queue, String name, Context context, Runnable bind) throws IOException {
        super(
                queue,
                name,
                context,
                null,
                OrderedCredit.factory(queue, context.connection().version()));
        this.commands = new TopologyCommands(context.connection());
        this.name = name;
        this.bind = bind;
    }

    static ListenerSource open(QueueSpec queue, Context context, Topology topology, Bindings bindings)
            throws IOException {
        String name = Names.listener(queue);
        ListenerSource source = new ListenerSource(queue, name, context, () -> {
            bindings.declareExchange();
            bindings.bind(name, queue.patterns());
        });
        try {
            topology.declareListener(queue, name, EXPIRY);
            source.run(((OrderedCredit) source.credit())::fetchReturned);
            source.bind.run();
            return source;
        } catch (RuntimeException e) {
            source.close();
            throw e;
        }
    }

    @Override
    public List<Delivery> read(int max, Duration wait) {
        return readAndAdjust(max, wait);
    }

    @Override
    public Duration keepAlive() {
        checkAlive();
        if (System.nanoTime() - boundAt > REBIND_EVERY.toNanos()) {
            bind.run();
            boundAt = System.nanoTime();
        }
        return REBIND_EVERY;
    }

    @Override
    void afterClose() {
        try {
            commands.onQueue(name, channel -> channel.queueDelete(name));
        } catch (MessagingException e) {
            LOG.log(System.Logger.Level.DEBUG, "The queue expires by itself", e);
        }
    }
}
