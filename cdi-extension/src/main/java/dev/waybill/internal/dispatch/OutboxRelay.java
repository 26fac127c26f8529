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
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Forwards an outbox's events to their clients' transports, with the same ids and headers. It never runs out of attempts:
 * only what a broker refuses for good becomes a dead letter.
 */
public final class OutboxRelay implements Dispatcher {
    private static final Logger LOG = System.getLogger(OutboxRelay.class.getName());
    // Paces the relay during an outage, and is short enough for a stop.
    private static final Duration OUTAGE_PAUSE = Duration.ofSeconds(1);

    /** Where a pattern goes. */
    public record Target(ClientPlan plan, ReconnectingTransport connection) {}

    private record Row(ReceivedMessage message, Target target, ResendLimit limit) {}

    private final QueuePlan plan;
    private final Function<String, @Nullable Target> targets;
    private final SettlementRules outcomes;
    private final Timekeeper time;
    private final Map<String, ResendLimit> limits = new ConcurrentHashMap<>();
    private final ThrottledLog delays = new ThrottledLog(LOG);

    public OutboxRelay(
            QueuePlan plan,
            Function<String, @Nullable Target> targets,
            Observers observers,
            FailureLog failures,
            Timekeeper time) {
        this.plan = plan;
        this.targets = targets;
        this.outcomes = new SettlementRules(plan, observers, null, failures, time);
        this.time = time;
    }

    @Override
    public int batchSize() {
        return plan.policy().batchSize();
    }

    @Override
    public boolean together(ReceivedMessage first, ReceivedMessage next) {
        return true;
    }

    @Override
    public void dispatch(List<? extends ReceivedMessage> messages, HandlerTimeout handlerTimeout) {
        List<Row> waiting = new ArrayList<>();
        for (ReceivedMessage message : messages) {
            message.pattern = requireNonNullElse(message.header(Wire.PATTERN), "");
            Target target = targets.apply(message.pattern);
            if (target == null) {
                delay(message, "no client of this release sends it");
            } else {
                waiting.add(new Row(message, target, limitOf(message.pattern)));
            }
        }
        List<Forward> forwards = new ArrayList<>();
        Deadline pause = Deadline.after(OUTAGE_PAUSE);
        boolean confirmed = true;
        while (confirmed && !waiting.isEmpty() && !Thread.currentThread().isInterrupted()) {
            List<Forward> round = takeAllowed(waiting);
            round.forEach(forward -> forward.target.connection().send(forward));
            round.forEach(forward -> forward.await(pause));
            round.forEach(OutboxRelay::adjustLimit);
            forwards.addAll(round);
            confirmed =
                    round.stream().anyMatch(forward -> forward.outcome.join().isEmpty());
        }
        if (handlerTimeout.end() != HandlerTimeout.Interruption.ABANDONED) {
            forwards.stream().filter(forward -> !forward.probe).forEach(this::conclude);
            waiting.forEach(row -> delay(row.message(), "a group's queue is full or has no leader"));
        }
    }

    private ResendLimit limitOf(String pattern) {
        return limits.computeIfAbsent(pattern, first -> new ResendLimit(batchSize(), plan::retryDelay));
    }

    /** Takes every new row, and as many others as their limits allow. A row that serves as a probe goes on waiting. */
    private List<Forward> takeAllowed(List<Row> waiting) {
        List<Forward> round = new ArrayList<>();
        List<Row> left = new ArrayList<>();
        Map<ResendLimit, Integer> resends = new HashMap<>();
        for (Row row : waiting) {
            if (row.message().attempt() == 1
                    || resends.merge(row.limit(), 1, Integer::sum)
                            <= row.limit().allowed()) {
                round.add(new Forward(row, false));
            } else {
                left.add(row);
                if (row.limit().takeProbe(time.nanoTime())) {
                    round.add(new Forward(row, true));
                }
            }
        }
        waiting.clear();
        waiting.addAll(left);
        return round;
    }

    @Override
    public void stored(ReceivedMessage message, Settlement.Dead death) {
        outcomes.stored(message, death);
    }

    @Override
    public void dropped(ReceivedMessage message) {
        throw new IllegalStateException("An outbox keeps every event");
    }

    private static void adjustLimit(Forward forward) {
        MessagingException failure = forward.outcome.join().orElse(null);
        // A probe that is invalid says nothing about room, and its event must be sent to become a dead letter.
        if (failure == null || (forward.probe && failure instanceof InvalidMessageException)) {
            forward.row.limit().confirmed();
        } else if (failure instanceof PartlyStoredException) {
            forward.row.limit().refused();
        }
    }

    private void conclude(Forward forward) {
        Optional<MessagingException> failure = forward.outcome.join();
        if (failure.isEmpty()) {
            forward.row.message().settlement = Settlement.ACK;
        } else if (failure.get() instanceof InvalidMessageException refusal) {
            forward.row.message().settlement = new Settlement.Dead(Reasons.REFUSED, Failures.summary(refusal));
        } else {
            delay(forward.row.message(), Failures.summary(failure.get()));
        }
    }

    private void delay(ReceivedMessage message, String why) {
        delays.warn(() -> message + " stays in " + plan.name() + " for now: " + why);
        message.settlement = new Settlement.Retry(plan.retryDelay(message.attempt()));
    }

    private static OutgoingMessage.Content contentOf(ReceivedMessage message, boolean probe) {
        Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        headers.putAll(message.headers().asMap());
        headers.remove(Wire.ID);
        if (probe) {
            headers.put(Wire.PROBE, "true");
        }
        String contentType = headers.remove(Wire.CONTENT_TYPE);
        return new OutgoingMessage.Content(
                requireNonNullElse(message.id(), ""),
                message.pattern(),
                contentType,
                headers,
                message.delivery().body());
    }

    private final class Forward extends OutgoingMessage {
        private final Row row;
        private final Target target;
        private final boolean probe;
        private final CompletableFuture<Optional<MessagingException>> outcome = new CompletableFuture<>();

        Forward(Row row, boolean probe) {
            super(
                    contentOf(row.message(), probe),
                    time,
                    time.nanoTime() + row.target().plan().publishTimeout().toNanos());
            this.row = row;
            this.target = row.target();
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
