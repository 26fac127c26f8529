package dev.waybill.internal.memory;

import dev.waybill.DeadLetter;
import dev.waybill.DeadLetterPage;
import dev.waybill.Headers;
import dev.waybill.TransportUnavailableException;
import dev.waybill.internal.time.Timekeeper;
import dev.waybill.spi.DeadLetterScans;
import dev.waybill.spi.DeadLetterStore;
import dev.waybill.spi.EditedBody;
import dev.waybill.spi.QueueSpec;
import dev.waybill.spi.SortedBatch;
import dev.waybill.spi.StoredDeadLetter;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A queue's dead letters, under the queue's lock. Keys and cursors are serial numbers. */
final class MemoryDeadLetters implements DeadLetterStore {
    private record Letter(MemoryMessage message, Map<String, String> death, Instant time) {}

    /** What the queue keeps. */
    static final class Shelf {
        private final NavigableMap<Long, Letter> letters = new TreeMap<>();
        private long serial;
    }

    private final MemoryQueue queue;
    private final QueueSpec.Limits limits;
    private final Timekeeper time;

    MemoryDeadLetters(MemoryQueue queue, QueueSpec spec, Timekeeper time) {
        this.queue = queue;
        this.limits = spec.limits();
        this.time = time;
    }

    void add(SortedBatch.Death<MemoryDelivery> death, Instant now) {
        Letter letter = new Letter(death.delivery().message, death.headers(now), now);
        with(letters -> letters.put(++queue.deadLetters.serial, letter) == null);
    }

    @Override
    public long count() {
        return with(Map::size);
    }

    @Override
    public DeadLetterPage list(@Nullable String cursor, int limit) {
        long from = DeadLetterScans.firstSerial(cursor);
        return with(letters -> {
            List<DeadLetter> page = new ArrayList<>();
            long bytes = 0;
            for (Map.Entry<Long, Letter> entry : letters.tailMap(from, true).entrySet()) {
                if (page.size() == limit || bytes >= limits.maxBuffered()) {
                    return new DeadLetterPage(page, entry.getKey().toString());
                }
                Letter letter = entry.getValue();
                Map<String, String> headers =
                        new TreeMap<>(letter.message().headers().asMap());
                headers.putAll(letter.death());
                page.add(new StoredDeadLetter(
                        entry.getKey().toString(),
                        Headers.of(headers),
                        letter.message().body()));
                bytes += letter.message().body().length;
            }
            return new DeadLetterPage(page, null);
        });
    }

    @Override
    public boolean replay(String key) {
        return replay(DeadLetterScans.serial(key), message -> message);
    }

    @Override
    public boolean replay(String key, EditedBody body) {
        return replay(DeadLetterScans.serial(key), message -> message.with(body));
    }

    @Override
    public Optional<DeadLetter> find(String key) {
        return DeadLetterScans.findSerial(this, key);
    }

    @Override
    public long replayAll() {
        Iterator<Long> serials = with(letters -> List.copyOf(letters.keySet())).iterator();
        return DeadLetterScans.<Long>inBatches(
                () -> serials.hasNext() ? List.of(serials.next()) : List.of(),
                one -> replay(one.get(0), message -> message) ? 1 : 0);
    }

    @Override
    public boolean delete(String key) {
        return with(letters -> letters.remove(DeadLetterScans.serial(key)) != null);
    }

    @Override
    public long deleteAll() {
        return with(letters -> {
            int count = letters.size();
            letters.clear();
            return count;
        });
    }

    private boolean replay(long serial, UnaryOperator<MemoryMessage> edit) {
        Optional<Letter> taken = with(letters -> Optional.ofNullable(letters.remove(serial)));
        if (taken.isPresent() && !queue.offer(edit.apply(taken.get().message()))) {
            with(letters -> letters.put(serial, taken.get()) == null);
            throw new TransportUnavailableException("The queue is at its max-length; replay when it has room");
        }
        return taken.isPresent();
    }

    private <T> T with(Function<NavigableMap<Long, Letter>, T> action) {
        synchronized (queue) {
            NavigableMap<Long, Letter> letters = queue.deadLetters.letters;
            Duration retention = limits.deadLetterRetention();
            while (retention != null
                    && !letters.isEmpty()
                    && !letters.firstEntry().getValue().time().plus(retention).isAfter(time.now())) {
                letters.pollFirstEntry();
            }
            return action.apply(letters);
        }
    }
}
