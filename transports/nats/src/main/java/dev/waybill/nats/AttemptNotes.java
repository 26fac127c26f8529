package dev.waybill.nats;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNullElse;

import dev.waybill.TransportUnavailableException;
import dev.waybill.spi.ThrottledLog;
import dev.waybill.spi.Wire;
import io.nats.client.Message;
import io.nats.client.api.MessageInfo;
import io.nats.client.impl.Headers;
import io.nats.client.impl.NatsJetStreamMetaData;
import java.lang.System.Logger;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Stores each event's attempt number. The server's delivery count cannot tell a retry, a release and an expired lease
 * apart. So a retry or release stores a note, and every further delivery counts as an expired lease. A first delivery
 * costs nothing here.
 *
 * <p>Full storage must not stop the consumers that would empty it, so a note that finds no room stays in memory. Another
 * replica then counts the delivery as an expired lease, which for a retry gives the same attempt.
 */
final class AttemptNotes {
    private static final Logger LOG = System.getLogger(AttemptNotes.class.getName());
    /** The note of an event that another replica finishes stays behind, so the oldest must go. */
    private static final int MAX_UNSTORED = 50_000;

    private static final Pattern FORM = Pattern.compile("(\\d{1,18}) (\\d{1,9}) (\\d{1,9})");

    /**
     * What an event's next delivery is to count as.
     *
     * @param sequence its place in the stream of notes, or 0 if it is not stored
     * @param deliveries the server's count when it was written
     */
    record Note(
            long sequence,
            long deliveries,
            int attempt,
            int returns,
            @Nullable Instant postponedSince) {
        static final Note NONE = new Note(0, 0, 1, 0, null);
    }

    private final NatsClient client;
    private final Names.Store store;
    private final ThrottledLog full = new ThrottledLog(LOG);
    private final Map<String, Note> unstored = new LinkedHashMap<>();

    AttemptNotes(NatsClient client, Names.Store store) {
        this.client = client;
        this.store = store;
    }

    /** The write of a note, to be run by the caller. Running it twice leaves one note. */
    Supplier<CompletableFuture<Long>> writing(
            JetStreamDelivery event, int attempt, int returns, @Nullable Instant postponedSince) {
        byte[] note = (event.deliveries + " " + attempt + " " + returns).getBytes(US_ASCII);
        // A header, since a replica that does not know it would refuse a fourth number.
        Headers headers = postponedSince == null
                ? null
                : new Headers().put(Wire.POSTPONED_SINCE, Long.toString(postponedSince.toEpochMilli()));
        String subject = subject(event);
        return () -> client.store(subject, headers, note).exceptionally(failure -> {
            if (!ApiErrors.isFull(failure)) {
                throw new CompletionException(requireNonNullElse(failure.getCause(), failure));
            }
            keep(subject, new Note(0, event.deliveries, attempt, returns, postponedSince));
            return 0L;
        });
    }

    /** Gives the redelivered events their notes, in one round trip. */
    void recall(List<JetStreamDelivery> events) {
        List<JetStreamDelivery> again =
                events.stream().filter(event -> event.deliveries > 1).toList();
        List<Message> answers = ServerCalls.retryUntilAnswered(
                "look up an attempt",
                again.stream()
                        .map(event -> api("GET", "{\"last_by_subj\":\"" + subject(event) + "\"}"))
                        .toList());
        for (int i = 0; i < again.size(); i++) {
            again.get(i).recall(latest(again.get(i), read(answers.get(i))));
        }
    }

    /** Removes the notes of acknowledged events, in one round trip. One that is already gone is no fault. */
    void forget(List<JetStreamDelivery> events) {
        List<Supplier<CompletableFuture<Message>>> deletions = new ArrayList<>();
        for (JetStreamDelivery event : events) {
            if (event.note().sequence() > 0) {
                deletions.add(api("DELETE", "{\"seq\":" + event.note().sequence() + ",\"no_erase\":true}"));
            }
        }
        ServerCalls.retryUntilAnswered("forget an attempt", deletions);
    }

    private synchronized void keep(String subject, Note note) {
        unstored.put(subject, note);
        if (unstored.size() > MAX_UNSTORED) {
            unstored.remove(unstored.keySet().iterator().next());
        }
        full.warn(() -> "JetStream has no room in " + store.stream() + ", so attempts are counted in memory");
    }

    private synchronized Note latest(JetStreamDelivery event, Note stored) {
        Note kept = unstored.isEmpty() ? null : unstored.remove(subject(event));
        return kept == null || kept.deliveries < stored.deliveries
                ? stored
                : new Note(stored.sequence, kept.deliveries, kept.attempt, kept.returns, kept.postponedSince);
    }

    private Note read(Message answer) {
        MessageInfo stored = new MessageInfo(answer, store.stream(), false);
        if (stored.hasError() && stored.getApiErrorCode() != ApiErrors.NO_MESSAGE) {
            throw new TransportUnavailableException("NATS could not read " + store.stream() + ": " + stored.getError());
        }
        Matcher note = FORM.matcher(new String(requireNonNullElse(stored.getData(), new byte[0]), US_ASCII));
        return note.matches()
                ? new Note(
                        stored.getSeq(),
                        Long.parseLong(note.group(1)),
                        Integer.parseInt(note.group(2)),
                        Integer.parseInt(note.group(3)),
                        Wire.postponedSince(name -> HeaderText.find(stored.getHeaders(), name)))
                : Note.NONE;
    }

    private Supplier<CompletableFuture<Message>> api(String verb, String request) {
        return () -> client.ask(client.api() + "STREAM.MSG." + verb + "." + store.stream(), request);
    }

    /** Includes the event's time, since a replayed event or a recreated stream can repeat a sequence number. */
    private String subject(JetStreamDelivery event) {
        NatsJetStreamMetaData stored = event.message.metaData();
        return store.subject() + stored.streamSequence() + "-"
                + ChronoUnit.NANOS.between(Instant.EPOCH, stored.timestamp().toInstant());
    }
}
