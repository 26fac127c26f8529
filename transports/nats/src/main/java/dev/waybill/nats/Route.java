package dev.waybill.nats;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waybill.MessagingException;
import io.nats.client.JetStreamStatusException;
import io.nats.client.Message;
import io.nats.client.api.RetentionPolicy;
import io.nats.client.api.StreamInfo;
import io.nats.client.support.JsonParser;
import io.nats.client.support.JsonValue;
import io.nats.client.support.JsonValueUtils;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * What a sender knows of one pattern's stream. A stream with no consumer confirms events and drops them, and its
 * confirmation does not say so. So the stream is looked up, and deletions are subtracted from the consumers that it had.
 * Nothing here blocks.
 */
final class Route {
    /** How long a look-up is relied on, in case an advisory was lost. */
    private static final long TRUST = TimeUnit.SECONDS.toNanos(1);
    /** Earlier than that, so that a busy sender never waits. */
    private static final long REFRESH_AFTER = TimeUnit.MILLISECONDS.toNanos(750);

    private static final long REPEAT_AFTER = TimeUnit.MILLISECONDS.toNanos(250);
    private static final long NEEDS_NONE = Long.MAX_VALUE;

    /** A stream, and the start of the subjects of its domain's API. */
    record Target(String api, String stream) {}

    /**
     * The answer to one look-up.
     *
     * @param route whose look-up it was
     * @param number which of this route's look-ups it was
     * @param confirmation how the stream's confirmations start, or null if no such stream takes the pattern
     * @param deletions the count of deletions that {@code consumers} is known to reflect
     */
    record State(
            Route route,
            long number,
            long askedAt,
            Target target,
            @Nullable String confirmation,
            long consumers,
            long deletions) {
        boolean isConfirmedBy(Message ack) {
            return confirmation != null && ReplySubjects.startsWith(ack.getData(), confirmation);
        }
    }

    private final NatsClient client;
    private final String pattern;
    private final ConsumerDeletions deletions;
    private final Runnable onAnswer;
    private final Target own;

    private volatile Target target;
    private volatile @Nullable State state;
    private volatile long askedAt;
    private volatile boolean overdue;
    private long asked;
    private long wanted;
    private long answered;
    private boolean rechecking;
    private long settledDeletions;
    private long markedDeletions;
    private long markedAt = System.nanoTime();
    private CompletableFuture<Boolean> streamCheck = CompletableFuture.completedFuture(false);

    Route(NatsClient client, String pattern, ConsumerDeletions deletions, Runnable onAnswer) {
        this.client = client;
        this.pattern = pattern;
        this.deletions = deletions;
        this.onAnswer = onAnswer;
        own = new Target(client.api(), Names.events(pattern));
        target = own;
    }

    /** The state, if an event may be published on the strength of it without another look-up. */
    @Nullable
    State trusted() {
        State known = state;
        if (known == null || !(known.consumers == NEEDS_NONE || deletions.areReported()) || !keepsEvents(known)) {
            return null;
        }
        long now = System.nanoTime();
        // A stream can go on storing while the API is silent, and then the advisories must do.
        if (now - known.askedAt > TRUST && !overdue) {
            return null;
        }
        if (now - askedAt > REFRESH_AFTER) {
            refresh(now);
        }
        return known;
    }

    /** Whether a consumer that the look-up saw has outlived every deletion so far, or none is needed. */
    boolean keepsEvents(State known) {
        return known.consumers == NEEDS_NONE || deletions.of(known.target.stream) - known.deletions < known.consumers;
    }

    /** Asks for a look-up that begins after this call, and returns its number. Callers share one where they can. */
    synchronized long lookUp() {
        wanted = asked + 1;
        askIfWanted();
        return wanted;
    }

    /** The answer to that look-up or a later one, if it has come. */
    @Nullable
    State answer(long number) {
        State known = state;
        return known != null && known.number >= number ? known : null;
    }

    String stream() {
        return target.stream;
    }

    boolean isOverdue() {
        return overdue;
    }

    /** Asks again if the last look-up settled nothing. A cluster drops those that were on their way to a lost leader. */
    void repeatIfOverdue() {
        if (System.nanoTime() - askedAt > REPEAT_AFTER) {
            overdue = true;
            ask();
        }
    }

    /** The subject that the user must be allowed to publish to. */
    String subject() {
        return subject(target);
    }

    /** Says which stream really confirms the pattern: an adopted one, or one in another domain. */
    synchronized void redirect(Target actual) {
        if (!target.equals(actual)) {
            target = actual;
            state = null;
            answered = asked;
            settle(deletions.of(actual.stream));
        }
    }

    /** Whether the pattern surely has no stream. One that is electing a leader does not listen either. */
    synchronized CompletableFuture<Boolean> lacksStream() {
        if (streamCheck.isDone()) {
            byte[] request = ("{\"subject\":\"" + pattern + "\"}").getBytes(UTF_8);
            streamCheck = client.ask(target.api + "STREAM.NAMES", null, request, ServerCalls.RETRY_AFTER)
                    .thenApply(Route::namesNoStream)
                    .exceptionally(unanswered -> false);
        }
        return streamCheck;
    }

    private synchronized void refresh(long now) {
        if (now - askedAt > REFRESH_AFTER) {
            ask();
        }
    }

    private synchronized void askIfWanted() {
        if (wanted > asked && answered == asked) {
            ask();
        }
    }

    private synchronized void ask() {
        Target asking = target;
        long number = ++asked;
        long now = System.nanoTime();
        askedAt = now;
        long count = deletions.of(asking.stream);
        long reflected = reflected(count, now);
        try {
            var unused = client.ask(subject(asking), "")
                    .whenCompleteAsync(
                            (answer, failure) -> {
                                State found = null;
                                if (failure instanceof JetStreamStatusException) {
                                    found = new State(this, number, now, asking, null, NEEDS_NONE, count);
                                } else if (answer != null) {
                                    found = parse(answer, number, now, asking, reflected);
                                }
                                if (found != null && accept(found, count)) {
                                    onAnswer.run();
                                }
                            },
                            client::inBackground);
        } catch (MessagingException ignored) {
            // The connection has ended, and its closing fails the events that wait.
        }
    }

    /**
     * How many of the deletions a look-up is sure to reflect. An advisory goes out before its consumer is gone, and in a
     * cluster from another node, so the latest ones may be of consumers that are still counted.
     */
    private long reflected(long count, long now) {
        if (rechecking) {
            settle(count);
        } else if (now - markedAt > REPEAT_AFTER) {
            settledDeletions = markedDeletions;
            markedDeletions = count;
            markedAt = now;
        }
        return settledDeletions;
    }

    private void settle(long count) {
        settledDeletions = count;
        markedDeletions = count;
    }

    /** Returns whether the answer settles anything. If not, it is left to be asked again a moment later. */
    private synchronized boolean accept(State found, long deletionsWhenAsked) {
        if (found.number <= answered) {
            return false;
        }
        rechecking = found.consumers > 0 && deletionsWhenAsked - found.deletions >= found.consumers;
        if (rechecking) {
            return false;
        }
        if (found.consumers != NEEDS_NONE) {
            deletions.warnIfNotReported();
        }
        if (found.consumers == 0) {
            settle(deletionsWhenAsked);
        }
        state = found;
        answered = found.number;
        overdue = false;
        askIfWanted();
        return true;
    }

    private @Nullable State parse(Message answer, long number, long now, Target asking, long reflected) {
        StreamInfo info = new StreamInfo(answer);
        if (info.hasError() && ApiErrors.isTemporary(info)) {
            return null;
        }
        if (info.hasError()
                || (asking.equals(own) && !info.getConfiguration().getSubjects().contains(pattern))) {
            return new State(this, number, now, asking, null, NEEDS_NONE, reflected);
        }
        long consumers = info.getConfiguration().getRetentionPolicy() == RetentionPolicy.Interest
                ? info.getStreamState().getConsumerCount()
                : NEEDS_NONE;
        return new State(this, number, now, asking, "{\"stream\":\"" + asking.stream + "\"", consumers, reflected);
    }

    private static String subject(Target target) {
        return target.api + "STREAM.INFO." + target.stream;
    }

    private static boolean namesNoStream(Message names) {
        JsonValue answer = JsonParser.parseUnchecked(names.getData());
        return JsonValueUtils.readValue(answer, "error") == null
                && JsonValueUtils.readStringList(answer, "streams").isEmpty();
    }
}
