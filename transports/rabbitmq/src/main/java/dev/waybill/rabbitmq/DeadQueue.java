package dev.waybill.rabbitmq;

import com.rabbitmq.client.ShutdownSignalException;
import dev.waybill.DeadLetterPage;
import dev.waybill.spi.DeadLetterStore;
import dev.waybill.spi.QueueSpec;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The dead letters of one queue. Every search reads the whole queue: a quorum queue puts returned messages behind those
 * returned earlier, so a pass that stopped half-way would change the order.
 */
final class DeadQueue implements DeadLetterStore {
    private final QueueSpec queue;
    private final String name;
    private final Link link;
    private final Topology topology;
    private final Copier copier;
    private final Turns turns;

    DeadQueue(QueueSpec queue, Link link, Topology topology, Copier copier, Turns turns) {
        this.queue = queue;
        this.name = Names.dead(queue);
        this.link = link;
        this.topology = topology;
        this.copier = copier;
        this.turns = turns;
    }

    /** It waits for no other caller, and so shows a replay's progress; but the broker's 0 is checked by a read. */
    @Override
    public long count() {
        long ready = call(() -> link.onSpareChannel(channel -> channel.messageCount(name)));
        return ready > 0 ? ready : sweep(Sweep::left);
    }

    @Override
    public DeadLetterPage list(@Nullable String cursor, int limit) {
        if (cursor != null && !Letter.isKey(cursor)) {
            throw new IllegalArgumentException("Not a cursor from a page of dead letters");
        }
        return sweep(sweep -> {
            PageBuilder page = new PageBuilder(cursor, limit, queue.limits().maxBuffered());
            for (List<RabbitDelivery> burst = sweep.next(); !burst.isEmpty(); burst = sweep.next()) {
                burst.forEach(stored -> page.offer(Letter.of(queue, stored)));
            }
            return page.build();
        });
    }

    @Override
    public boolean replay(String key) {
        return withLetter(key, this::replay);
    }

    @Override
    public long replayAll() {
        return sweep(sweep -> {
            long replayed = 0;
            for (List<RabbitDelivery> burst = sweep.next(); !burst.isEmpty(); burst = sweep.next()) {
                replay(burst, sweep.ledger());
                replayed += burst.size();
            }
            return replayed;
        });
    }

    @Override
    public boolean delete(String key) {
        return withLetter(key, (found, ledger) -> ledger.ack(found));
    }

    @Override
    public long deleteAll() {
        return call(() -> turns.take(
                name,
                () -> link.onSpareChannel(channel -> channel.queuePurge(name).getMessageCount())));
    }

    private void replay(List<RabbitDelivery> letters, AckLedger ledger) throws IOException {
        Copies copies = copier.copiesOf(queue);
        copier.move(
                letters,
                letters.stream()
                        .map(stored -> copies.replay(Letter.of(queue, stored).message()))
                        .toList(),
                ledger);
    }

    private boolean withLetter(String key, Removal removal) {
        return Letter.isKey(key)
                && sweep(sweep -> {
                    Optional<RabbitDelivery> found = Optional.empty();
                    for (List<RabbitDelivery> burst = sweep.next(); !burst.isEmpty(); burst = sweep.next()) {
                        if (found.isEmpty()) {
                            found = burst.stream()
                                    .filter(stored ->
                                            Letter.of(queue, stored).key().equals(key))
                                    .findFirst();
                        }
                    }
                    if (found.isPresent()) {
                        removal.apply(List.of(found.get()), sweep.ledger());
                    }
                    return found.isPresent();
                });
    }

    private <T> T sweep(Pass<T> pass) {
        return call(() -> turns.take(name, () -> {
            try (Sweep sweep = new Sweep(link, queue)) {
                return pass.run(sweep);
            }
        }));
    }

    private <T> T call(Turns.Work<T> work) {
        // Nothing else notices a deleted dead queue before its next letter.
        topology.declareDeadQueue(queue);
        try {
            return work.run();
        } catch (IOException | ShutdownSignalException e) {
            throw Faults.unavailable("Cannot reach the dead letters in RabbitMQ queue '" + name + "'", e);
        }
    }

    private interface Pass<T> {
        T run(Sweep sweep) throws IOException;
    }

    private interface Removal {
        void apply(List<RabbitDelivery> found, AckLedger ledger) throws IOException;
    }
}
