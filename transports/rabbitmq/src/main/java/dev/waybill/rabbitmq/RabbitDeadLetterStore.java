package dev.waybill.rabbitmq;

import static java.util.Objects.requireNonNull;

import com.rabbitmq.client.ShutdownSignalException;
import dev.waybill.DeadLetterPage;
import dev.waybill.spi.DeadLetterPass;
import dev.waybill.spi.DeadLetterScans;
import dev.waybill.spi.DeadLetterStore;
import dev.waybill.spi.EditedBody;
import dev.waybill.spi.QueueSpec;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * The dead letters of one queue. Every search reads the whole queue: a quorum queue puts returned messages behind those
 * returned earlier, so a pass that stopped half-way would change the order.
 */
final class RabbitDeadLetterStore implements DeadLetterStore {
    private final QueueSpec queue;
    private final String name;
    private final AmqpConnection connection;
    private final Topology topology;
    private final ConfirmedPublisher publisher;
    private final DeadQueueLock deadQueueLock;
    private final BackgroundTasks tasks;

    RabbitDeadLetterStore(
            QueueSpec queue,
            AmqpConnection connection,
            Topology topology,
            ConfirmedPublisher publisher,
            DeadQueueLock deadQueueLock,
            BackgroundTasks tasks) {
        this.queue = queue;
        this.name = Names.dead(queue);
        this.connection = connection;
        this.topology = topology;
        this.publisher = publisher;
        this.deadQueueLock = deadQueueLock;
        this.tasks = tasks;
    }

    /** Takes the lock too, since the broker does not count the letters that a scan holds. */
    @Override
    public long count() {
        return withScan(DeadLetterScan::left);
    }

    @Override
    public long estimate() {
        return deadQueueLock.steadyCount(name, topology.countReady(name));
    }

    /** It reads to the end even when the pass wants no more, which keeps the order. */
    @Override
    public void scan(DeadLetterPass pass) {
        AtomicBoolean wantsMore = new AtomicBoolean(true);
        withScan(scan -> {
            DeadLetterRenewal renewal = renewal(scan);
            return scan.forEachBatch(letters -> {
                Set<RabbitDelivery> removed = new HashSet<>();
                Function<Removal, ToLongFunction<List<RabbitDelivery>>> counting =
                        removal -> chosen -> DeadLetterScan.unchecked(() -> {
                            removal.apply(chosen, scan.ledger());
                            removed.addAll(chosen);
                            return chosen.size();
                        });
                wantsMore.set(wantsMore.get()
                        && pass.take(
                                letters,
                                stored -> DeadLetterMessage.of(queue, stored).toDeadLetter(),
                                counting.apply(this::replay),
                                counting.apply((chosen, ledger) -> ledger.ack(chosen))));
                renewal.offer(letters.stream()
                        .filter(letter -> !removed.contains(letter))
                        .toList());
            });
        });
    }

    @Override
    public DeadLetterPage list(@Nullable String cursor, int limit) {
        DeadLetterScans.checkCursor(cursor, DeadLetterMessage::isKey);
        return withScan(scan -> {
            PageBuilder page = new PageBuilder(cursor, limit, queue.limits().maxBuffered());
            DeadLetterRenewal renewal = renewal(scan);
            scan.forEachBatch(letters -> {
                letters.forEach(stored -> page.offer(DeadLetterMessage.of(queue, stored)));
                renewal.offer(letters);
            });
            return page.build();
        });
    }

    @Override
    public boolean replay(String key) {
        return withLetter(key, this::replay);
    }

    @Override
    public boolean replay(String key, EditedBody body) {
        return withLetter(key, (found, ledger) -> {
            AmqpMessage letter = DeadLetterMessage.of(queue, found.get(0)).message();
            publisher.move(found, List.of(publisher.copiesOf(queue).replay(letter, body)), ledger);
        });
    }

    @Override
    public long replayAll() {
        return withScan(scan -> scan.forEachBatch(letters -> replay(letters, scan.ledger())));
    }

    @Override
    public boolean delete(String key) {
        return withLetter(key, (found, ledger) -> ledger.ack(found));
    }

    @Override
    public long deleteAll() {
        return call(() -> deadQueueLock.withLock(
                name,
                () -> connection.onTemporaryChannel(
                        channel -> channel.queuePurge(name).getMessageCount())));
    }

    /** Reads every letter and leaves it, which counts as a use of the queue and keeps their order. */
    void readAll() {
        withScan(scan -> scan.forEachBatch(renewal(scan)::offer));
    }

    /** Runs the action while nobody works on the letters, or not at all. */
    void unlessInUse(AmqpSocket.Writes action) throws IOException {
        deadQueueLock.ifFree(name, action);
    }

    /** Sends a message that expires unless a consumer takes it at once. False if an alarm is in the way. */
    boolean offerFiller() throws IOException {
        boolean possible = publisher.isRead(tasks);
        if (possible) {
            publisher.publish(List.of(new Publication("", name, true, CreditFiller.FILLER, new byte[0])));
        }
        return possible;
    }

    private DeadLetterRenewal renewal(DeadLetterScan scan) {
        return new DeadLetterRenewal(queue, connection.version(), publisher, tasks, scan::ledger);
    }

    private void replay(List<RabbitDelivery> letters, AckLedger ledger) throws IOException {
        CopyFactory copies = publisher.copiesOf(queue);
        publisher.move(
                letters,
                letters.stream()
                        .map(stored -> copies.replay(
                                DeadLetterMessage.of(queue, stored).message()))
                        .toList(),
                ledger);
    }

    private boolean withLetter(String key, Removal removal) {
        return DeadLetterMessage.isKey(key)
                && withScan(scan -> {
                    List<RabbitDelivery> found = new ArrayList<>();
                    AtomicReference<AckLedger> ledger = new AtomicReference<>(scan.ledger());
                    DeadLetterRenewal renewal = renewal(scan);
                    scan.forEachBatch(letters -> {
                        for (RabbitDelivery stored : letters) {
                            if (found.isEmpty()
                                    && DeadLetterMessage.of(queue, stored).key().equals(key)) {
                                found.add(stored);
                                ledger.set(scan.ledger());
                            }
                        }
                        renewal.offer(letters.stream()
                                .filter(each -> !found.contains(each))
                                .toList());
                    });
                    if (!found.isEmpty()) {
                        removal.apply(found, requireNonNull(ledger.get()));
                    }
                    return !found.isEmpty();
                });
    }

    private <T> T withScan(ScanAction<T> action) {
        return call(() -> deadQueueLock.withLock(name, () -> {
            try (DeadLetterScan scan = new DeadLetterScan(connection, queue)) {
                return action.run(scan);
            }
        }));
    }

    private <T> T call(DeadQueueLock.Work<T> work) {
        // The dead queue may have been deleted, which nothing else notices until the next letter is stored.
        topology.declareDeadQueue(queue);
        try {
            return work.run();
        } catch (IOException | ShutdownSignalException e) {
            throw AmqpErrors.unavailable("Cannot reach the dead letters in RabbitMQ queue '" + name + "'", e);
        }
    }

    private interface ScanAction<T> {
        T run(DeadLetterScan scan) throws IOException;
    }

    private interface Removal {
        void apply(List<RabbitDelivery> found, AckLedger ledger) throws IOException;
    }
}
