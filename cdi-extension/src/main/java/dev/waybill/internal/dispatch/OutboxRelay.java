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
import dev.waybill.spi.ThrottledLog;
import dev.waybill.spi.Wire;
import java.lang.System.Logger;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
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

    private final QueuePlan plan;
    private final Function<String, @Nullable Target> targets;
    private final SettlementRules outcomes;
    private final Timekeeper time;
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
        List<Forward> forwards = new ArrayList<>();
        for (ReceivedMessage message : messages) {
            message.pattern = requireNonNullElse(message.header(Wire.PATTERN), "");
            Target target = targets.apply(message.pattern);
            if (target == null) {
                delay(message, "no client of this release sends it");
            } else {
                Forward forward = new Forward(message, target);
                forwards.add(forward);
                target.connection().send(forward);
            }
        }
        Deadline pause = Deadline.after(OUTAGE_PAUSE);
        forwards.forEach(forward -> forward.await(pause));
        if (handlerTimeout.end() != HandlerTimeout.Interruption.ABANDONED) {
            forwards.forEach(this::conclude);
        }
    }

    @Override
    public void stored(ReceivedMessage message, Settlement.Dead death) {
        outcomes.stored(message, death);
    }

    @Override
    public void dropped(ReceivedMessage message) {
        throw new IllegalStateException("An outbox keeps every event");
    }

    private void conclude(Forward forward) {
        Optional<MessagingException> failure = forward.outcome.join();
        if (failure.isEmpty()) {
            forward.message.settlement = Settlement.ACK;
        } else if (failure.get() instanceof InvalidMessageException refusal) {
            forward.message.settlement = new Settlement.Dead(Reasons.REFUSED, Failures.summary(refusal));
        } else {
            delay(forward.message, Failures.summary(failure.get()));
        }
    }

    private void delay(ReceivedMessage message, String why) {
        delays.warn(() -> message + " stays in " + plan.name() + " for now: " + why);
        message.settlement = new Settlement.Retry(plan.retryDelay(message.attempt()));
    }

    private static OutgoingMessage.Content contentOf(ReceivedMessage message) {
        Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        headers.putAll(message.headers().asMap());
        headers.remove(Wire.ID);
        String contentType = headers.remove(Wire.CONTENT_TYPE);
        return new OutgoingMessage.Content(
                requireNonNullElse(message.id(), ""),
                message.pattern(),
                contentType,
                headers,
                message.delivery().body());
    }

    private final class Forward extends OutgoingMessage {
        private final ReceivedMessage message;
        private final Target target;
        private final CompletableFuture<Optional<MessagingException>> outcome = new CompletableFuture<>();

        Forward(ReceivedMessage message, Target target) {
            super(
                    contentOf(message),
                    time,
                    time.nanoTime() + target.plan().publishTimeout().toNanos());
            this.message = message;
            this.target = target;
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
