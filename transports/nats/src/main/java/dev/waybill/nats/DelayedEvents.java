package dev.waybill.nats;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.waybill.InvalidMessageException;
import dev.waybill.MessagingException;
import dev.waybill.spi.Failures;
import dev.waybill.spi.QueueSpec;
import dev.waybill.spi.Settled;
import dev.waybill.spi.ThrottledLog;
import dev.waybill.spi.Wire;
import io.nats.client.JetStreamApiException;
import io.nats.client.Message;
import io.nats.client.api.StreamInfo;
import io.nats.client.impl.Headers;
import java.lang.System.Logger;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the events that wait for long out of every consumer, since a consumer slows down with each that is pending.
 *
 * <p>They lie in a stream, on a subject for the second at which they are next looked at. Those seconds are round ones, so
 * there are few subjects. When one has come, its events move to a nearer subject, or in the end to the group's replays.
 */
final class DelayedEvents implements AutoCloseable {
    private static final Logger LOG = System.getLogger(DelayedEvents.class.getName());
    private static final String SUBJECT = "waybill-subject";
    private static final long FINEST_SECONDS = 16;
    private static final long COARSEST_SECONDS = 1 << 20;
    /** Time to move a subject's events before the first is due. */
    private static final long LEAD_SECONDS = 3;

    private static final long LIST_EVERY_SECONDS = 5;
    private static final int BATCH = 500;

    private final NatsClient client;
    private final Topology topology;
    private final QueueSpec queue;
    private final Names names;
    private final ThrottledLog failures = new ThrottledLog(LOG);
    private final NavigableSet<Long> seconds = new TreeSet<>();
    private @Nullable CompletableFuture<Message> listing;
    private long nextListing = System.nanoTime();
    private @Nullable PullConsumer mover;
    private long moving;
    private volatile boolean declared;

    DelayedEvents(NatsClient client, Topology topology, QueueSpec queue) {
        this.client = client;
        this.topology = topology;
        this.queue = queue;
        this.names = Names.of(queue);
    }

    /** Whether an event that is due then would lie here. It is found only if its second comes after the next listing. */
    static boolean isFar(Instant due) {
        return secondFor(due) > 0;
    }

    /** Stores a copy that comes back by its time. Completes with false if it does not fit. */
    CompletableFuture<Boolean> tryStore(JetStreamDelivery event, Settled outcome) {
        Map<String, String> added = outcome.retryHeaders();
        // The server would act on the Nats-* headers again.
        Headers headers = HeaderText.without(
                event.message.getHeaders(),
                name -> name.startsWith("nats-")
                        || name.equals(SUBJECT)
                        || Wire.describesCopy(name)
                        || added.containsKey(name));
        added.forEach(headers::put);
        try {
            return store(event.subject, headers, event.body(), requireNonNull(outcome.notBefore()))
                    .thenApply(sequence -> true)
                    .exceptionallyCompose(this::notStored);
        } catch (MessagingException e) {
            return notStored(e);
        }
    }

    private CompletableFuture<Boolean> notStored(Throwable failure) {
        if (!fitsNot(failure)) {
            return CompletableFuture.failedFuture(failure);
        }
        failures.warn(() -> "Delayed events of " + names.queue() + " find no room in " + names.delays().stream()
                + ", so they wait in their own stream and count against max_ack_pending. Raise the account's limit, or stream-size-mib: "
                + Failures.summary(failure));
        return CompletableFuture.completedFuture(false);
    }

    /**
     * Moves one batch whose second has come, and returns whether there was one. With {@code thoroughly} it waits for a new list
     * of seconds. A failure holds up no other event.
     */
    boolean moveDue(boolean thoroughly) {
        try {
            list(thoroughly);
            while (!seconds.isEmpty() && seconds.first() <= Instant.now().getEpochSecond()) {
                if (move(seconds.first())) {
                    return true;
                }
                seconds.pollFirst();
            }
        } catch (MessagingException e) {
            if (thoroughly) {
                throw e;
            }
            failures.warn(() -> "Delayed events of " + names.queue() + " cannot be moved now: " + Failures.summary(e));
            seconds.clear();
        }
        close();
        return false;
    }

    @Override
    public void close() {
        PullConsumer open = mover;
        mover = null;
        if (open != null) {
            open.close();
        }
    }

    /** The roundest second that is before the time, or 0 if none is far enough ahead. */
    private static long secondFor(Instant due) {
        long earliest = Instant.now().getEpochSecond() + 2 * LIST_EVERY_SECONDS;
        for (long step = COARSEST_SECONDS; step >= FINEST_SECONDS; step /= FINEST_SECONDS) {
            long second = (due.getEpochSecond() - LEAD_SECONDS) / step * step;
            if (second >= earliest) {
                return second;
            }
        }
        return 0;
    }

    private static boolean fitsNot(Throwable failure) {
        return ApiErrors.isFull(failure)
                || Failures.find(failure, InvalidMessageException.class).isPresent()
                || Failures.find(failure, JetStreamApiException.class)
                        .filter(ApiErrors::tooLarge)
                        .isPresent();
    }

    private CompletableFuture<Long> store(String subject, Headers headers, byte[] body, Instant due) {
        long second = secondFor(due);
        if (second == 0) {
            return client.store(names.replays().subject() + subject, headers, body);
        }
        if (!declared) {
            topology.declareDelays(names);
            declared = true;
        }
        return client.store(names.delays().subject() + second, headers.put(SUBJECT, HeaderText.encode(subject)), body);
    }

    private void list(boolean waiting) {
        if (waiting || (listing == null && System.nanoTime() - nextListing >= 0)) {
            listing = client.ask(
                    client.api() + "STREAM.INFO." + names.delays().stream(),
                    null,
                    ("{\"subjects_filter\":\"" + names.delays().subject() + "*\"}").getBytes(US_ASCII),
                    Duration.ofSeconds(LIST_EVERY_SECONDS));
            nextListing = System.nanoTime() + TimeUnit.SECONDS.toNanos(LIST_EVERY_SECONDS);
        }
        CompletableFuture<Message> asked = listing;
        if (asked != null && (waiting || asked.isDone())) {
            listing = null;
            if (waiting || !asked.isCompletedExceptionally()) {
                StreamInfo info = new StreamInfo(ServerCalls.await("list delayed events", asked));
                if (!info.hasError()) {
                    info.getStreamState()
                            .getSubjects()
                            .forEach(subject -> Wire.number(subject.getName()
                                            .substring(names.delays().subject().length()))
                                    .ifPresent(seconds::add));
                }
            }
        }
    }

    /** Replicas share the second's consumer, and an event leaves its subject only once its copy is stored. */
    private boolean move(long second) {
        PullConsumer from = mover;
        if (from == null || moving != second) {
            close();
            from = new PullConsumer(
                    client,
                    names.delays().stream(),
                    topology.declareMover(queue, second),
                    queue.limits().maxBuffered());
            mover = from;
            moving = second;
        }
        List<Message> batch = from.pull(BATCH, Duration.ZERO, message -> message);
        List<CompletableFuture<Long>> copies = new ArrayList<>();
        for (Message message : batch) {
            Headers headers = message.getHeaders();
            Instant due = Instant.ofEpochMilli(
                    Wire.number(HeaderText.find(headers, Wire.NOT_BEFORE)).orElse(0));
            copies.add(store(
                    requireNonNullElse(HeaderText.find(headers, SUBJECT), queue.pattern()),
                    HeaderText.without(headers, SUBJECT::equals),
                    message.getData(),
                    due));
        }
        for (int i = 0; i < batch.size(); i++) {
            ServerCalls.await("move a delayed event", copies.get(i));
            client.publish(batch.get(i).getReplyTo(), null, null, new byte[0]);
        }
        return !batch.isEmpty();
    }
}
