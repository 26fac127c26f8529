package dev.waybill.internal.dispatch;

import static java.util.Objects.requireNonNullElse;

import dev.waybill.InvalidMessageException;
import dev.waybill.MessageTimeoutException;
import dev.waybill.MessagingException;
import dev.waybill.Reasons;
import dev.waybill.Settlement;
import dev.waybill.internal.connection.OutgoingMessage;
import dev.waybill.internal.connection.ReconnectingTransport;
import dev.waybill.internal.plan.ClientPlan;
import dev.waybill.internal.plan.QueuePlan;
import dev.waybill.internal.time.Deadline;
import dev.waybill.internal.time.Timekeeper;
import dev.waybill.spi.Failures;
import dev.waybill.spi.PartlyStoredException;
import dev.waybill.spi.ThrottledLog;
import dev.waybill.spi.Wire;
import java.lang.System.Logger;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Forwards an outbox's events to their clients' transports, with the same ids and headers, and each destination's in order. It never runs out of attempts:
 * only what a broker refuses for good becomes a dead letter.
 */
public final class OutboxRelay implements Dispatcher {
    private static final Logger LOG = System.getLogger(OutboxRelay.class.getName());
    // Paces the relay during an outage, and is short enough for a stop.
    private static final Duration OUTAGE_PAUSE = Duration.ofSeconds(1);

    /** Where a pattern goes. */
    public record Target(ClientPlan plan, ReconnectingTransport connection) {}

    /** Finds the target of a row. */
    public interface Targets {
        /** Null if this release cannot send the pattern. {@code topic} is null if the row names none. */
        @Nullable
        Target find(String pattern, @Nullable String topic);
    }

    private final QueuePlan plan;
    private final Targets targets;
    private final SettlementRules outcomes;
    private final Timekeeper time;
    private final ResendLimit limit;
    private final ThrottledLog delays = new ThrottledLog(LOG);

    public OutboxRelay(QueuePlan plan, Targets targets, Observers observers, FailureLog failures, Timekeeper time) {
        this.plan = plan;
        this.targets = targets;
        this.limit = new ResendLimit(plan.policy().batchSize());
        this.outcomes = new SettlementRules(plan, observers, null, failures, time);
        this.time = time;
    }

    @Override
    public int batchSize() {
        return plan.policy().batchSize();
    }

    @Override
    public boolean together(ReceivedMessage first, ReceivedMessage next) {
        return keyOf(first).equals(keyOf(next));
    }

    /** A delayed event is relayed at once, like any other. */
    @Override
    public boolean postponeIfEarly(ReceivedMessage message) {
        return false;
    }

    @Override
    public String keyOf(ReceivedMessage message) {
        message.pattern = requireNonNullElse(message.header(Wire.PATTERN), "");
        return requireNonNullElse(message.header(Wire.TOPIC), message.pattern);
    }

    /** The rows have one destination. None is sent after one has failed. */
    @Override
    public void dispatch(List<? extends ReceivedMessage> rows, HandlerTimeout handlerTimeout) {
        String destination = keyOf(rows.get(0));
        int next = 0;
        String trouble = null;
        while (trouble == null && next < rows.size() && !Thread.currentThread().isInterrupted()) {
            List<Forward> round = nextRound(rows.subList(next, rows.size()), limit.allowed(destination));
            trouble = round.isEmpty() ? "no client of this release sends it" : send(round, destination);
            next += (int) round.stream().filter(forward -> !forward.probe).count();
        }
        if (handlerTimeout.end() == HandlerTimeout.Interruption.ABANDONED) {
            return;
        }
        String why = requireNonNullElse(trouble, "its handler-timeout has passed");
        for (ReceivedMessage row : rows) {
            if (row.settlement == null) {
                delays.warn(() -> row + " stays in " + plan.name() + " for now, with all that follow it: " + why);
                row.settlement = new Settlement.Retry(plan.retryDelay(row.attempt()));
            }
        }
    }

    /** A broker can refuse one event and take the next, so two with the same key are never in flight together. */
    private List<Forward> nextRound(List<? extends ReceivedMessage> rows, int allowed) {
        List<Forward> round = new ArrayList<>();
        Set<String> keys = new HashSet<>();
        for (ReceivedMessage row : rows.subList(0, Math.min(rows.size(), Math.max(1, allowed)))) {
            Target target = targets.find(row.pattern, row.header(Wire.TOPIC));
            String key = row.header(Wire.KEY);
            if (target == null || (key != null && !keys.add(key))) {
                break;
            }
            round.add(new Forward(row, target, allowed == 0));
        }
        return round;
    }

    /** Settles the rows that are done with, and returns why another is not, or null. */
    private @Nullable String send(List<Forward> round, String destination) {
        Deadline pause = Deadline.after(OUTAGE_PAUSE);
        round.forEach(forward -> forward.target.connection().send(forward));
        round.forEach(forward -> forward.await(pause));
        String trouble = null;
        for (Forward forward : round) {
            MessagingException failure = forward.outcome.join().orElse(null);
            if (failure != null && !(failure instanceof InvalidMessageException)) {
                limit.failed(destination, failure instanceof PartlyStoredException);
                trouble = requireNonNullElse(trouble, Failures.summary(failure));
            } else if (!forward.probe) {
                forward.row.settlement = failure == null
                        ? Settlement.ACK
                        : new Settlement.Dead(Reasons.REFUSED, Failures.summary(failure));
            }
        }
        if (trouble == null) {
            limit.confirmed(destination, round.size());
        }
        return trouble;
    }

    @Override
    public void stored(ReceivedMessage message, Settlement.Dead death) {
        outcomes.stored(message, death);
    }

    @Override
    public void dropped(ReceivedMessage message) {
        throw new IllegalStateException("An outbox keeps every event");
    }

    private static OutgoingMessage.Content contentOf(ReceivedMessage message, Target target, boolean probe) {
        Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        headers.putAll(message.headers().asMap());
        headers.remove(Wire.ID);
        headers.remove(Wire.TOPIC);
        if (probe) {
            headers.remove(Wire.NOT_BEFORE);
            headers.put(Wire.PROBE, "true");
        }
        String contentType = headers.remove(Wire.CONTENT_TYPE);
        return new OutgoingMessage.Content(
                requireNonNullElse(message.id(), ""),
                target.plan().destination(),
                contentType,
                headers,
                message.delivery().body());
    }

    private final class Forward extends OutgoingMessage {
        private final ReceivedMessage row;
        private final Target target;
        private final boolean probe;
        private final CompletableFuture<Optional<MessagingException>> outcome = new CompletableFuture<>();

        Forward(ReceivedMessage row, Target target, boolean probe) {
            super(
                    contentOf(row, target, probe),
                    time,
                    time.nanoTime() + target.plan().publishTimeout().toNanos());
            this.row = row;
            this.target = target;
            this.probe = probe;
        }

        void await(Deadline pause) {
            boolean down = target.connection().trouble().isPresent();
            try {
                outcome.get(down ? pause.left().toNanos() : nanosLeft(), TimeUnit.NANOSECONDS);
            } catch (InterruptedException | ExecutionException | TimeoutException e) {
                if (e instanceof InterruptedException) {
                    Thread.currentThread().interrupt();
                }
                expire();
            }
        }

        @Override
        protected void expire() {
            boolean down = target.connection().trouble().isPresent();
            target.connection().withdraw(this);
            fail(down ? target.connection().unavailable() : new MessageTimeoutException("No confirm came"));
        }

        @Override
        public Kind kind() {
            return Kind.EVENT;
        }

        @Override
        public @Nullable String exchange() {
            return target.plan().exchange();
        }

        @Override
        public String routingKey() {
            return target.plan().routingKey();
        }

        @Override
        public boolean requiresConsumer() {
            return target.plan().requireConsumer();
        }

        @Override
        public void confirm() {
            outcome.complete(Optional.empty());
        }

        @Override
        public void fail(MessagingException failure) {
            outcome.complete(Optional.of(failure));
        }
    }
}
