package dev.waybill.rabbitmq;

import dev.waybill.spi.QueueSpec;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/**
 * Makes the broker write its new quorum queues to disk. Killed before that, it restarts such a queue empty.
 *
 * <p>Definitions and bindings are synced before they are confirmed. But which log belongs to a queue is recorded in a
 * DETS table ({@code ra_directory}), which caches a write for three seconds or until the next lookup. Creating another
 * quorum queue makes such a lookup, on each node that has a member of it.
 */
final class DeclarationFlush {
    private static final Duration CACHE_TIME = Duration.ofSeconds(4);
    /** On every node, and gone within a minute if this process dies before it can delete it. */
    private static final Map<String, Object> SCRATCH =
            Map.of("x-queue-type", "quorum", "x-quorum-initial-group-size", 99, "x-expires", 60_000);

    private final TopologyCommands commands;
    private final BackgroundTasks tasks;

    DeclarationFlush(TopologyCommands commands, BackgroundTasks tasks) {
        this.commands = commands;
        this.tasks = tasks;
    }

    /** If the other queue is refused, as at the limit on queues, or a frozen node delays it, this outwaits the cache. */
    void run(QueueSpec queue) {
        String name = Names.scratch(queue);
        CountDownLatch flushed = new CountDownLatch(1);
        var unused = tasks.start(() -> {
            commands.onQueue(name, channel -> {
                channel.queueDeclare(name, true, false, false, SCRATCH);
                return channel.queueDelete(name);
            });
            flushed.countDown();
        });
        try {
            if (!flushed.await(CACHE_TIME.toNanos(), TimeUnit.NANOSECONDS)) {
                // Throws if the broker has not lived that long.
                var unusedCounts = commands.find(Names.dead(queue));
            }
        } catch (InterruptedException e) {
            throw AmqpErrors.interrupted("RabbitMQ was writing a new queue to disk", e);
        }
    }
}
