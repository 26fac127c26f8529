package dev.waybill.internal.deadletter;

import dev.waybill.DeadLetterPage;
import dev.waybill.DeadLetters;
import dev.waybill.TransportUnsupportedException;
import dev.waybill.internal.connection.ReconnectingTransport;
import dev.waybill.internal.consume.ActiveQueue;
import dev.waybill.internal.consume.ActiveQueues;
import dev.waybill.internal.contract.Names;
import dev.waybill.spi.DeadLetterStore;
import dev.waybill.spi.QueueSpec;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Checks each call, and hands it to the queue's transport. */
public final class DeadLetterAdmin implements DeadLetters {
    private final ActiveQueues queues;
    private final List<ReconnectingTransport> connections;

    public DeadLetterAdmin(ActiveQueues queues, List<ReconnectingTransport> connections) {
        this.queues = queues;
        this.connections = connections;
    }

    @Override
    public long count(String pattern) {
        return store(pattern).count();
    }

    @Override
    public DeadLetterPage list(String pattern, @Nullable String cursor, int limit) {
        if (limit < 1 || limit > MAX_PAGE_SIZE) {
            throw new IllegalArgumentException("A page has 1 to " + MAX_PAGE_SIZE + " dead letters, not " + limit);
        }
        return store(pattern).list(cursor, limit);
    }

    @Override
    public boolean replay(String pattern, String key) {
        return store(pattern).replay(key);
    }

    @Override
    public long replayAll(String pattern) {
        return store(pattern).replayAll();
    }

    @Override
    public boolean delete(String pattern, String key) {
        return store(pattern).delete(key);
    }

    @Override
    public long deleteAll(String pattern) {
        return store(pattern).deleteAll();
    }

    @Override
    public void retire(String group, String pattern) {
        Names.checkGroup(group).or(() -> Names.checkPattern(pattern)).ifPresent(problem -> {
            throw new IllegalArgumentException(problem);
        });
        for (ActiveQueue queue : queues.events()) {
            QueueSpec spec = queue.plan().spec();
            if (!queue.plan().former()
                    && !queue.plan().isBroadcast()
                    && spec.group().equals(group)
                    && spec.patterns().contains(pattern)) {
                throw new IllegalStateException("This application consumes '" + pattern + "' as '" + group
                        + "'; take it out of waybill.consume first");
            }
        }
        List<ReconnectingTransport> keepers = connections.stream()
                .filter(connection -> connection.plan().capabilities().redelivery())
                .toList();
        if (keepers.isEmpty()) {
            throw new TransportUnsupportedException("No transport of this application keeps queues to retire");
        }
        for (ReconnectingTransport connection : keepers) {
            connection.open();
            connection.transport().retire(group, pattern);
        }
    }

    private DeadLetterStore store(String pattern) {
        List<ActiveQueue> named = queues.events(pattern);
        named.get(0).connection().open();
        // A pattern on a topic names its former queue for as long as there is one.
        ActiveQueue queue =
                named.stream().filter(each -> !each.isGone()).findFirst().orElseThrow();
        if (queue.plan().isBroadcast()) {
            throw new TransportUnsupportedException("A broadcast has no dead letters; observe Undeliverable instead");
        }
        if (!queue.connection().plan().capabilities().deadLetter()) {
            throw new TransportUnsupportedException(
                    "The " + queue.connection().plan() + " keeps no dead letters; observe Undeliverable instead");
        }
        queue.connection().open();
        return queue.connection().transport().deadLetters(queue.plan().spec());
    }
}
