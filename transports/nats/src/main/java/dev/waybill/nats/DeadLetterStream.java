package dev.waybill.nats;

import static java.util.Objects.requireNonNullElse;

import dev.waybill.DeadLetter;
import dev.waybill.DeadLetterPage;
import dev.waybill.MessagingException;
import dev.waybill.spi.DeadLetterPass;
import dev.waybill.spi.DeadLetterScans;
import dev.waybill.spi.DeadLetterStore;
import dev.waybill.spi.EditedBody;
import dev.waybill.spi.QueueSpec;
import dev.waybill.spi.SortedBatch;
import dev.waybill.spi.StoredDeadLetter;
import dev.waybill.spi.Wire;
import io.nats.client.Message;
import io.nats.client.PurgeOptions;
import io.nats.client.api.StreamState;
import io.nats.client.api.SuccessApiResponse;
import io.nats.client.impl.Headers;
import io.nats.client.support.IncomingHeadersProcessor;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.ToIntFunction;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The dead letters of one queue, keyed by sequence number. A letter that is too large with the added headers is split:
 * its body goes to a second stream, and its original headers are stored as the body.
 */
final class DeadLetterStream implements DeadLetterStore {
    private static final String SUBJECT = "waybill-subject";
    private static final String BODY = "waybill-body";
    private static final int MAX_HEADER_BYTES = 0xFFFF;
    private static final int ROOM_FOR_BODY_HEADER = 64;
    private static final int BATCH = 1000;
    private static final long BATCH_BYTES = 4 << 20;

    private final NatsClient client;
    private final Topology topology;
    private final QueueSpec queue;
    private final Names names;
    private final String stream;

    DeadLetterStream(NatsClient client, Topology topology, QueueSpec queue) {
        this.client = client;
        this.topology = topology;
        this.queue = queue;
        names = Names.of(queue);
        stream = names.dead().stream();
    }

    /** Completes with false if the storage has no room for it. */
    CompletableFuture<Boolean> tryStore(SortedBatch.Death<JetStreamDelivery> death) {
        CompletableFuture<Long> write;
        try {
            write = store(death);
        } catch (MessagingException e) {
            write = CompletableFuture.failedFuture(e);
        }
        return write.thenApply(sequence -> true)
                .exceptionallyCompose(failure -> ApiErrors.isFull(failure)
                        ? CompletableFuture.completedFuture(false)
                        : CompletableFuture.failedFuture(failure));
    }

    private CompletableFuture<Long> store(SortedBatch.Death<JetStreamDelivery> dying) {
        JetStreamDelivery event = dying.delivery();
        Headers death = new Headers().put(SUBJECT, HeaderText.encode(event.subject));
        dying.headers(Instant.now()).forEach((name, value) -> death.put(name, HeaderText.encode(value)));
        // Drops the Nats-* headers, since the server would act on them again, and could drop the copy as a duplicate.
        Headers own =
                HeaderText.without(event.message.getHeaders(), name -> name.startsWith("nats-") || isDeathHeader(name));
        if (own.serializedLength() + death.serializedLength() + ROOM_FOR_BODY_HEADER > client.maxPayload()) {
            death.remove(Wire.STACK_TRACE);
        }
        Headers all = new Headers(own).put(death.toMap());
        if (all.serializedLength() <= Math.min(MAX_HEADER_BYTES, client.maxPayload() - event.body().length)) {
            return client.store(names.dead().subject(), all, event.body());
        }
        topology.declareBodies(queue);
        long body = ServerCalls.await(
                "store a dead letter's body", client.store(names.bodies().subject(), null, event.body()));
        return client.store(names.dead().subject(), death.put(BODY, Long.toString(body)), own.getSerialized())
                .whenComplete((letter, failure) -> {
                    // Otherwise each further try would leave another body behind.
                    if (ApiErrors.isFull(failure)) {
                        var unused = askToDelete(names.bodies().stream(), body);
                    }
                });
    }

    @Override
    public long count() {
        return state().getMsgCount();
    }

    @Override
    public DeadLetterPage list(@Nullable String cursor, int limit) {
        long from = DeadLetterScans.firstSerial(cursor);
        List<DeadLetter> page = new ArrayList<>();
        long bytes = 0;
        try (DeadLetterScan scan = new DeadLetterScan(
                client, topology, stream, from, queue.limits().maxBuffered())) {
            for (List<DeadEntry> batch = scan.next(limit + 1); !batch.isEmpty(); batch = scan.next(limit + 1)) {
                for (DeadEntry stored : batch) {
                    String key = Long.toString(stored.sequence());
                    if (page.size() == limit || bytes > queue.limits().maxBuffered()) {
                        return new DeadLetterPage(page, key);
                    }
                    DeadEntry letter = whole(stored);
                    if (letter != null) {
                        page.add(toDeadLetter(letter));
                        bytes += letter.body().length + letter.headers().serializedLength();
                    }
                }
            }
        }
        return new DeadLetterPage(page, null);
    }

    @Override
    public Optional<DeadLetter> find(String key) {
        return find(stream, key).map(this::whole).map(DeadLetterStream::toDeadLetter);
    }

    @Override
    public boolean replay(String key) {
        return replay(key, letter -> letter);
    }

    @Override
    public boolean replay(String key, EditedBody body) {
        return replay(key, letter -> {
            Headers headers = HeaderText.without(letter.headers(), body::drops);
            body.added().forEach((name, value) -> headers.put(name, HeaderText.encode(value)));
            return new DeadEntry(letter.sequence(), headers, body.bytes());
        });
    }

    @Override
    public void scan(DeadLetterPass pass) {
        long last = state().getLastSequence();
        try (DeadLetterScan scan = new DeadLetterScan(client, topology, stream, 1, BATCH_BYTES)) {
            boolean wantsMore = true;
            while (wantsMore) {
                List<DeadEntry> batch = next(scan, last);
                // Split letters are joined one at a time, as each may have a large body.
                wantsMore = !batch.isEmpty()
                        && pass.take(
                                batch,
                                stored -> toDeadLetter(requireNonNullElse(whole(stored), stored)),
                                chosen -> {
                                    int replayed = requeue(chosen);
                                    removeAll(chosen);
                                    return replayed;
                                },
                                this::removeAll);
            }
        }
    }

    @Override
    public long replayAll() {
        return consumeAll(this::requeue);
    }

    @Override
    public boolean delete(String key) {
        return find(stream, key).map(this::remove).orElse(false);
    }

    @Override
    public long deleteAll() {
        return consumeAll(List::size);
    }

    /** Passes the letters present at the start to the action, in batches, and removes each batch after it. */
    private long consumeAll(ToIntFunction<List<DeadEntry>> action) {
        long last = state().getLastSequence();
        try (DeadLetterScan scan = new DeadLetterScan(client, topology, stream, 1, BATCH_BYTES)) {
            return DeadLetterScans.inBatches(() -> next(scan, last), batch -> {
                int done = action.applyAsInt(batch);
                purgeThrough(batch);
                return done;
            });
        }
    }

    private static List<DeadEntry> next(DeadLetterScan scan, long last) {
        return scan.next(BATCH).stream()
                .filter(letter -> letter.sequence() <= last)
                .toList();
    }

    private static DeadLetter toDeadLetter(DeadEntry letter) {
        return new StoredDeadLetter(Long.toString(letter.sequence()), HeaderText.all(letter.headers()), letter.body());
    }

    private boolean replay(String key, UnaryOperator<DeadEntry> edit) {
        DeadEntry stored = find(stream, key).orElse(null);
        DeadEntry letter = stored == null ? null : whole(stored);
        if (stored == null || letter == null) {
            return false;
        }
        requeue(List.of(edit.apply(letter)));
        remove(stored);
        return true;
    }

    /** One purge removes an unbroken run from the stream's start. Other letters each take a request, and those are pipelined. */
    private long removeAll(List<DeadEntry> letters) {
        long first = letters.get(0).sequence();
        if (letters.get(letters.size() - 1).sequence() - first == letters.size() - 1
                && first == state().getFirstSequence()) {
            purgeThrough(letters);
            return letters.size();
        }
        List<CompletableFuture<Message>> answers = letters.stream()
                .map(letter -> askToDelete(stream, letter.sequence()))
                .toList();
        long removed = 0;
        for (int i = 0; i < letters.size(); i++) {
            boolean confirmed =
                    !new SuccessApiResponse(ServerCalls.await("delete a dead letter", answers.get(i))).hasError();
            removed += confirmed || remove(stream, letters.get(i).sequence()) ? 1 : 0;
            removeBody(letters.get(i));
        }
        return removed;
    }

    private CompletableFuture<Message> askToDelete(String from, long sequence) {
        return client.ask(client.api() + "STREAM.MSG.DELETE." + from, "{\"seq\":" + sequence + ",\"no_erase\":true}");
    }

    private void purgeThrough(List<DeadEntry> batch) {
        PurgeOptions done = PurgeOptions.builder()
                .sequence(batch.get(batch.size() - 1).sequence() + 1)
                .build();
        ServerCalls.call("remove dead letters", () -> topology.api().purgeStream(stream, done));
        batch.forEach(this::removeBody);
    }

    private int requeue(List<DeadEntry> letters) {
        List<CompletableFuture<Long>> writes = new ArrayList<>();
        for (DeadEntry stored : letters) {
            DeadEntry letter = whole(stored);
            if (letter != null) {
                String subject = requireNonNullElse(HeaderText.find(letter.headers(), SUBJECT), queue.pattern());
                Headers own = HeaderText.without(letter.headers(), DeadLetterStream::isDeathHeader);
                writes.add(client.store(names.replays().subject() + subject, own, letter.body()));
            }
        }
        writes.forEach(write -> ServerCalls.await("replay a dead letter", write));
        return writes.size();
    }

    /** Joins a split letter with its body. Null if the body has expired, which happens a moment before the letter does. */
    private @Nullable DeadEntry whole(DeadEntry stored) {
        String key = stored.headers().getFirst(BODY);
        if (key == null) {
            return stored;
        }
        Headers own = new IncomingHeadersProcessor(stored.body()).getHeaders();
        Headers all = new Headers(own)
                .put(HeaderText.without(stored.headers(), BODY::equals).toMap());
        return find(names.bodies().stream(), key)
                .map(body -> new DeadEntry(stored.sequence(), all, body.body()))
                .orElse(null);
    }

    private boolean remove(DeadEntry stored) {
        boolean removed = remove(stream, stored.sequence());
        removeBody(stored);
        return removed;
    }

    private void removeBody(DeadEntry stored) {
        Wire.number(stored.headers().getFirst(BODY)).ifPresent(body -> remove(names.bodies().stream(), body));
    }

    /** Servers report a message that is already gone in several ways, so a failure is checked by looking. */
    private boolean remove(String from, long sequence) {
        try {
            return ServerCalls.call("delete a dead letter", () -> topology.api().deleteMessage(from, sequence, false));
        } catch (MessagingException e) {
            if (find(from, Long.toString(sequence)).isPresent()) {
                throw e;
            }
            return false;
        }
    }

    private Optional<DeadEntry> find(String in, String key) {
        long sequence = DeadLetterScans.serial(key);
        return sequence < 1
                ? Optional.empty()
                : ApiErrors.ifFound("read a dead letter", () -> topology.api().getMessage(in, sequence))
                        .map(found -> DeadEntry.of(sequence, found.getHeaders(), found.getData()));
    }

    private StreamState state() {
        return ServerCalls.call("count dead letters", () -> topology.api().getStreamInfo(stream))
                .getStreamState();
    }

    private static boolean isDeathHeader(String name) {
        return Wire.describesCopy(name) || name.equals(SUBJECT) || name.equals(BODY);
    }
}
