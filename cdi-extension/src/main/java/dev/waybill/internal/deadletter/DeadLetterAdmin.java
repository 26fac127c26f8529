package dev.waybill.internal.deadletter;

import dev.waybill.DeadLetter;
import dev.waybill.DeadLetterPage;
import dev.waybill.DeadLetters;
import dev.waybill.Headers;
import dev.waybill.InvalidMessageException;
import dev.waybill.TransportUnsupportedException;
import dev.waybill.internal.codec.ContentTypes;
import dev.waybill.internal.connection.ReconnectingTransport;
import dev.waybill.internal.consume.ActiveQueue;
import dev.waybill.internal.consume.ActiveQueues;
import dev.waybill.internal.contract.Names;
import dev.waybill.internal.dispatch.PayloadCheck;
import dev.waybill.internal.plan.QueuePlan;
import dev.waybill.spi.DeadLetterStore;
import dev.waybill.spi.EditedBody;
import dev.waybill.spi.QueueSpec;
import dev.waybill.spi.Wire;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Checks each call, and hands it to the queue's transport. */
public final class DeadLetterAdmin implements DeadLetters {
    private final ActiveQueues queues;
    private final List<ReconnectingTransport> connections;
    private final Function<QueuePlan, PayloadCheck> checks;

    public DeadLetterAdmin(
            ActiveQueues queues, List<ReconnectingTransport> connections, Function<QueuePlan, PayloadCheck> checks) {
        this.checks = checks;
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
        ActiveQueue queue = queue(pattern);
        DeadLetterPage page = store(queue).list(cursor, limit);
        return new DeadLetterPage(
                page.letters().stream().map(letter -> readable(queue, letter)).toList(), page.next());
    }

    @Override
    public Optional<DeadLetter> find(String pattern, String key) {
        ActiveQueue queue = queue(pattern);
        return store(queue).find(key).map(letter -> readable(queue, letter));
    }

    @Override
    public long forEach(String pattern, Predicate<DeadLetter> filter, Consumer<DeadLetter> action, Progress progress) {
        Predicate<DeadLetter> showing = filter.and(letter -> {
            action.accept(letter);
            return true;
        });
        return pass(pattern, FilteredPass.Action.COUNT, showing, progress);
    }

    @Override
    public boolean replay(String pattern, String key, byte[] body) {
        ActiveQueue queue = queue(pattern);
        if (queue.plan().isOutbox()) {
            throw new InvalidMessageException(
                    "An outbox has no handler to check a body against; replay the event as it is, or delete it");
        }
        DeadLetterStore store = store(queue);
        DeadLetter letter = store.find(key).orElse(null);
        if (letter == null) {
            return false;
        }
        String type = letter.headers().header(Wire.CONTENT_TYPE);
        EditedBody edited = new EditedBody(body.clone(), type == null ? null : ContentTypes.withUtf8(type));
        checks.apply(queue.plan())
                .check(Headers.of(edited.headersFrom(letter.headers().asMap())), edited.bytes());
        return store.replay(key, edited);
    }

    @Override
    public long replayAll(String pattern, Predicate<DeadLetter> filter, Progress progress) {
        return pass(pattern, FilteredPass.Action.REPLAY, filter, progress);
    }

    @Override
    public long deleteAll(String pattern, Predicate<DeadLetter> filter, Progress progress) {
        return pass(pattern, FilteredPass.Action.DELETE, filter, progress);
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

    private long pass(String pattern, FilteredPass.Action action, Predicate<DeadLetter> filter, Progress progress) {
        ActiveQueue queue = queue(pattern);
        return new FilteredPass(action, letter -> filter.test(readable(queue, letter)), progress).runOver(store(queue));
    }

    private static DeadLetter readable(ActiveQueue queue, DeadLetter stored) {
        return new ReadableLetter(stored, queue.plan().policy().maxMessageSize());
    }

    private DeadLetterStore store(String pattern) {
        return store(queue(pattern));
    }

    private static DeadLetterStore store(ActiveQueue queue) {
        queue.connection().open();
        return queue.connection().transport().deadLetters(queue.plan().spec());
    }

    private ActiveQueue queue(String pattern) {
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
        return queue;
    }
}
