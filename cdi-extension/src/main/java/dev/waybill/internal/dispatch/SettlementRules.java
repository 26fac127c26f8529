package dev.waybill.internal.dispatch;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.waybill.DeadLettered;
import dev.waybill.HandlerFailed;
import dev.waybill.InvalidPayload;
import dev.waybill.MessagingException;
import dev.waybill.PermanentFailure;
import dev.waybill.Reasons;
import dev.waybill.ReplyException;
import dev.waybill.RetryLater;
import dev.waybill.Settlement;
import dev.waybill.Undeliverable;
import dev.waybill.Unhandled;
import dev.waybill.internal.contract.DueTimes;
import dev.waybill.internal.plan.QueuePlan;
import dev.waybill.internal.report.InvalidValue;
import dev.waybill.internal.report.StackTraces;
import dev.waybill.internal.time.Timekeeper;
import dev.waybill.spi.Failures;
import dev.waybill.spi.Text;
import dev.waybill.spi.ThrottledLog;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Decides what each result of a delivery means for the message, its caller, the observers and the log. */
final class SettlementRules {
    private static final Logger LOG = System.getLogger(SettlementRules.class.getName());

    private final QueuePlan plan;
    private final Observers observers;
    private final @Nullable ReplySender replies;
    private final Timekeeper time;
    private final FailureLog failures;
    private final ThrottledLog inboxFaults = new ThrottledLog(LOG);
    private final ThrottledLog rollouts = new ThrottledLog(LOG);
    private final ThrottledLog losses = new ThrottledLog(LOG);

    /** Only a queue of requests has replies. */
    SettlementRules(
            QueuePlan plan, Observers observers, @Nullable ReplySender replies, FailureLog failures, Timekeeper time) {
        this.time = time;
        this.failures = failures;
        this.plan = plan;
        this.observers = observers;
        this.replies = replies;
    }

    void returned(ReceivedMessage message, HandlerChain chain) {
        message.settlement = Settlement.ACK;
        if (!plan.spec().request()) {
            return;
        }
        if (chain.handled) {
            replies().result(message, chain.reply);
        } else {
            Rejection unanswered = chain.reached
                    ? Rejection.HANDLER_FAILED
                    : new Rejection(Reasons.DENIED, "The request was not admitted", null);
            message.rejection = unanswered;
            replies().error(message, unanswered);
        }
    }

    /** Logs a handler's failure. A {@link ReplyException} or a {@link RetryLater} is intended, and is not logged. */
    void log(List<? extends ReceivedMessage> messages, Throwable failure) {
        if ((plan.spec().request()
                        ? Failures.find(failure, ReplyException.class)
                        : Failures.find(failure, RetryLater.class))
                .isPresent()) {
            return;
        }
        ReceivedMessage first = messages.get(0);
        int others = messages.size() - 1;
        failures.failed(
                first.handlerName(),
                () -> "The handler of " + first + (others == 0 ? "" : " and " + others + " more in its batch")
                        + " failed, in " + first.handlerName(),
                failure);
    }

    Throwable timeout(@Nullable Throwable thrown) {
        TimeoutException timeout = new TimeoutException("The handler ran past its handler-timeout of "
                + Text.of(plan.policy().handlerTimeout()));
        if (thrown != null) {
            timeout.addSuppressed(thrown);
        }
        return timeout;
    }

    /** Whether an event that failed so is tried again, attempts allowing. */
    static boolean isRetryable(Throwable failure) {
        return Failures.find(failure, PermanentFailure.class).isEmpty()
                && Failures.find(failure, RetryLater.class).isEmpty();
    }

    /**
     * {@code alone} is false in a batch, where the failure may be a neighbour's. {@code uncounted} is true while the breaker is
     * tripped.
     */
    void failed(ReceivedMessage message, Throwable failure, boolean alone, boolean uncounted) {
        if (plan.spec().request()) {
            requestFailed(message, failure);
            return;
        }
        Optional<RetryLater> later = Failures.find(failure, RetryLater.class);
        if (later.isPresent()) {
            Duration delay = later.get().delay();
            waitUntil(
                    message,
                    DueTimes.after(time.now(), delay.isNegative() || delay.isZero() ? plan.retryDelay(1) : delay));
            return;
        }
        if (uncounted) {
            message.failure = failure;
            postpone(message);
            observers.fire(new HandlerFailed(message, failure, requireNonNull(message.settlement)));
            return;
        }
        Optional<PermanentFailure> permanent = Failures.find(failure, PermanentFailure.class);
        Settlement settlement;
        if (alone && permanent.isPresent()) {
            settlement = new Settlement.Dead(Reasons.PERMANENT_FAILURE, Failures.summary(permanent.get()));
        } else if (alone && message.attempt() >= plan.spec().limits().maxAttempts()) {
            settlement = new Settlement.Dead(Reasons.ATTEMPTS_EXHAUSTED, Failures.summary(failure));
        } else {
            settlement = new Settlement.Retry(plan.retryDelay(message.attempt()));
        }
        if (settlement instanceof Settlement.Dead) {
            message.stackTrace = StackTraces.WITH_MESSAGES.brief(failure);
        }
        message.failure = failure;
        observers.fire(new HandlerFailed(message, failure, settlement));
        settle(message, settlement);
    }

    /** Uses no attempt. */
    void waitUntil(ReceivedMessage message, Instant due) {
        Duration left = Collections.max(List.of(Duration.between(time.now(), due), Duration.ofNanos(1)));
        if (plan.canRetry()) {
            message.postponeUntil(due, plan.stepTowards(left));
        } else {
            settle(message, new Settlement.Retry(left));
        }
    }

    /** The inbox kept its handler from running, so this uses no attempt. */
    void postponed(ReceivedMessage message, Exception why) {
        inboxFaults.warn(() -> message + " waits for its inbox: "
                + (why instanceof MessagingException ? Failures.summary(why) : StackTraces.WITHOUT_MESSAGES.full(why)));
        message.failure = why;
        if (plan.canRetry()) {
            postpone(message);
        } else {
            settle(message, new Settlement.Retry(plan.retryDelay(1)));
        }
    }

    /** Leaves an event to the replicas of a newer release. False if its time for that has run out. */
    boolean leftToNewerReplica(ReceivedMessage message) {
        Duration window = plan.policy().rolloutWindow();
        if (plan.spec().request()
                || plan.isBroadcast()
                || !plan.canRetry()
                || message.postponedFor(time.now()).compareTo(window) >= 0) {
            return false;
        }
        rollouts.warn(
                () -> message + " has a newer version than this replica handles, and is offered again for up to the"
                        + " rollout-window of " + Text.of(window));
        postpone(message);
        return true;
    }

    /** A request that found no room. This runs on a broker's thread, so it fires no observer. */
    void overloaded(ReceivedMessage request) {
        losses.warn(() -> "A request for " + plan.name() + " was answered with " + Reasons.OVERLOADED
                + "; raise its concurrency or max-buffered, or add replicas");
        replies().overloaded(request);
    }

    void rejected(ReceivedMessage message, Rejection rejection) {
        boolean unhandled = rejection.reason().equals(Reasons.UNHANDLED);
        if (unhandled) {
            observers.fire(new Unhandled(message));
        } else if (rejection.invalid() != null) {
            observers.fire(new InvalidPayload(message, rejection.reason(), rejection.invalid()));
        }
        if (plan.spec().request()) {
            failures.warn(
                    List.of(plan.name(), rejection.reason()),
                    () -> "The request " + message + " was answered with " + rejection.reason() + why(message));
            replies().error(message, rejection);
            message.settlement = Settlement.ACK;
        } else if (unhandled && observers.observes(Unhandled.class)) {
            message.settlement = Settlement.ACK;
        } else {
            settle(message, new Settlement.Dead(rejection.reason(), rejection.detail()));
        }
    }

    void stored(ReceivedMessage message, Settlement.Dead death) {
        if (LOG.isLoggable(Level.WARNING)) {
            LOG.log(
                    Level.WARNING,
                    message + " is a dead letter of " + plan.name() + ", " + death.reason() + why(message));
        }
        observers.fire(new DeadLettered(message, death.reason(), death.error()));
    }

    void undeliverable(ReceivedMessage message, Settlement settlement) {
        losses.warn(() -> message + " is undeliverable, as "
                + (plan.isBroadcast() ? "a broadcast is not kept" : "the " + plan.transport() + " cannot keep it"));
        observers.fire(new Undeliverable(message, settlement));
    }

    /** The rest of a log line. A rejection's own detail may quote the message, so it stays with the dead letter. */
    private String why(ReceivedMessage message) {
        String where = message.route == null ? "" : ", in " + message.handlerName();
        if (message.rejection != null && message.rejection.invalid() instanceof InvalidValue invalid) {
            return where + ": " + invalid.withoutValues();
        }
        return message.failure == null ? where : where + ": " + failures.line(message.failure);
    }

    private ReplySender replies() {
        return requireNonNull(replies);
    }

    void postpone(ReceivedMessage message) {
        Instant now = time.now();
        message.postpone(plan.postponement(message.postponedFor(now)), now);
    }

    private void requestFailed(ReceivedMessage message, Throwable failure) {
        message.settlement = Settlement.ACK;
        Optional<ReplyException> answer = Failures.find(failure, ReplyException.class);
        if (answer.isPresent()) {
            replies()
                    .error(
                            message,
                            answer.get().code(),
                            requireNonNullElse(answer.get().getMessage(), ""));
            return;
        }
        message.failure = failure;
        observers.fire(new HandlerFailed(message, failure, Settlement.ACK));
        replies().error(message, Rejection.HANDLER_FAILED);
    }

    private void settle(ReceivedMessage message, Settlement settlement) {
        if (settlement instanceof Settlement.Retry ? plan.canRetry() : plan.keepsDeadLetters()) {
            message.settlement = settlement;
        } else {
            undeliverable(message, settlement);
            message.settlement = Settlement.ACK;
        }
    }
}
