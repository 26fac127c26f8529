package dev.waybill.rabbitmq;

import dev.waybill.MessagingException;
import dev.waybill.spi.ExclusiveSource;
import dev.waybill.spi.QueueSpec;
import java.io.IOException;
import java.time.Duration;

/** Hears a broadcast through an exclusive queue, which the broker deletes with the connection. */
final class ListenerSource extends RabbitSource implements ExclusiveSource {
    private static final System.Logger LOG = System.getLogger(ListenerSource.class.getName());
    /** From 4.0 each bind can be a write to the cluster's log. */
    private static final Duration REBIND_EVERY = Duration.ofSeconds(30);

    private final TopologyCommands commands;
    private final String name;
    private final Runnable bind;
    private long boundAt = System.nanoTime();

    private ListenerSource(QueueSpec queue, String name, Context context, Runnable bind) throws IOException {
        super(queue, name, context, null);
        this.commands = new TopologyCommands(context.connection());
        this.name = name;
        this.bind = bind;
    }

    static ListenerSource open(QueueSpec queue, Context context, Bindings bindings) throws IOException {
        String name = Names.listener(queue);
        ListenerSource source = new ListenerSource(queue, name, context, () -> {
            bindings.declareExchange();
            bindings.bind(name, queue.patterns());
        });
        try {
            source.commands.onQueue(
                    name, channel -> channel.queueDeclare(name, false, true, false, LockQueues.CLASSIC));
            source.bind.run();
            return source;
        } catch (RuntimeException e) {
            source.close();
            throw e;
        }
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
            LOG.log(System.Logger.Level.DEBUG, "The queue ends with its connection", e);
        }
    }
}
