package dev.waybill.internal.dispatch;

import static java.util.Objects.requireNonNull;

import dev.waybill.InvalidMessageException;
import dev.waybill.Reasons;
import dev.waybill.Settlement;
import dev.waybill.internal.codec.Codec;
import dev.waybill.internal.connection.ReconnectingTransport;
import dev.waybill.internal.content.Body;
import dev.waybill.internal.contract.DueTimes;
import dev.waybill.internal.plan.QueuePlan;
import dev.waybill.internal.time.Timekeeper;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.Wire;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Takes the deliveries of one queue to their settlements. Thread-safe; it never throws. */
public final class HandlerDispatcher implements Dispatcher {
    private final QueuePlan plan;
    private final Router router;
    private final Supplier<DeliveryScope> scopes;
    private final Deduplicator deduplicator;
    private final SettlementRules outcomes;
    private final Timekeeper time;
    private final boolean batches;
    private final CircuitBreaker breaker;

    public HandlerDispatcher(
            QueuePlan plan,
            List<Route> routes,
            Supplier<DeliveryScope> scopes,
            Observers observers,
            FailureLog failures,
            ReconnectingTransport connection,
            Deduplicator deduplicator,
            CircuitBreaker breaker,
            Timekeeper time) {
        this.breaker = breaker;
        this.plan = plan;
        this.router = new Router(plan, routes);
        this.scopes = scopes;
        this.deduplicator = deduplicator;
        ReplySender replies = plan.spec().request() ? new ReplySender(plan, connection, time) : null;
        this.outcomes = new SettlementRules(plan, observers, replies, failures, time);
        this.time = time;
        this.batches = routes.stream().anyMatch(Route::takesBatches);
    }

    @Override
    public int batchSize() {
        return batches ? plan.policy().batchSize() : 1;
    }

    @Override
    public boolean together(ReceivedMessage first, ReceivedMessage next) {
        // A redelivered message gets a batch of its own, in case it is poison.
        router.route(first);
        router.route(next);
        return first.route != null
                && first.route.takesBatches()
                && first.route
                        .method()
                        .contract()
                        .equals(next.route == null ? null : next.route.method().contract())
                && isFresh(first)
                && isFresh(next)
                && fitsABatch(next);
    }

    @Override
    public boolean postponeIfEarly(ReceivedMessage message) {
        String header = message.delivery().header(Wire.NOT_BEFORE);
        if (header == null) {
            return false;
        }
        try {
            message.notBefore = DueTimes.read(header, time.now());
        } catch (InvalidMessageException e) {
            message.badDueTime = e;
        }
        if (message.notBefore == null || !plan.canRetry()) {
            return false;
        }
        outcomes.waitUntil(message, message.notBefore);
        return true;
    }

    /** A message that cannot be read shares the line of those with no key, and is rejected in its turn. */
    @Override
    public @Nullable String keyOf(ReceivedMessage message) {
        String key = message.key();
        if (key != null) {
            return key;
        }
        router.route(message);
        Codec codec = message.route == null ? null : message.route.payload();
        if (message.key() == null && codec != null && codec.mayHaveKey()) {
            try {
                Body body = requireNonNull(message.body);
                Object payload = codec.parse(body.bytes(), body.mediaType());
                message.keyBy(payload == null ? null : codec.keyOf(payload));
            } catch (InvalidMessageException | StackOverflowError | LinkageError rejectedLater) {
                return null;
            }
        }
        return message.key();
    }

    @Override
    public void dispatch(List<? extends ReceivedMessage> messages, HandlerTimeout handlerTimeout) {
        ReceivedMessage first = messages.get(0);
        router.route(first);
        Route route = first.route;
        if (isSpent(first, handlerTimeout)) {
            return;
        }
        if (route == null) {
            handlerTimeout.end();
            if (!(first.tooNew && outcomes.leftToNewerReplica(first))) {
                outcomes.rejected(first, requireNonNull(first.rejection));
            }
            return;
        }
        HandlerChain chain = null;
        Throwable failure = null;
        HandlerTimeout.Interruption interruption = HandlerTimeout.Interruption.NONE;
        try (DeliveryScope scope = scopes.get()) {
            chain = new HandlerChain(
                    route, plan.retriesInPlace(), messages, scope, deduplicator, handlerTimeout, outcomes);
            try {
                chain.proceed();
            } finally {
                interruption = handlerTimeout.end();
            }
        } catch (Throwable e) {
            failure = e;
            interruption = chain == null ? handlerTimeout.end() : interruption;
        }
        if (interruption == HandlerTimeout.Interruption.ABANDONED) {
            return;
        }
        boolean reported =
                chain != null && (chain.inboxFailure != null || (failure != null && chain.hasLogged(failure)));
        if (interruption == HandlerTimeout.Interruption.TIMED_OUT) {
            // Even if the handler returned: it may have swallowed the interrupt and left its work undone.
            failure = outcomes.timeout(failure);
        }
        if (failure != null && !reported) {
            outcomes.log(messages, failure);
        }
        conclude(messages, chain, failure);
    }

    @Override
    public void stored(ReceivedMessage message, Settlement.Dead death) {
        outcomes.stored(message, death);
    }

    @Override
    public void dropped(ReceivedMessage message) {
        if (plan.spec().request()) {
            message.pattern = plan.spec().pattern();
            outcomes.overloaded(message);
        } else {
            router.route(message);
            outcomes.undeliverable(message, new Settlement.Retry(plan.retryDelay(1)));
        }
    }

    /** Settles a message that must not run, whatever its contract. */
    private boolean isSpent(ReceivedMessage message, HandlerTimeout handlerTimeout) {
        Delivery delivery = message.delivery();
        if (message.probe || message.ignored) {
            handlerTimeout.end();
            message.settlement = Settlement.ACK;
            return true;
        }
        if (!plan.spec().request()) {
            if (message.notBefore != null) {
                // Its transport could not postpone it, and it must not run early.
                handlerTimeout.end();
                outcomes.waitUntil(message, message.notBefore);
                return true;
            }
            if (!message.answersForCrashes
                    || delivery.returns() < plan.spec().limits().crashLoopReturns()) {
                return false;
            }
            handlerTimeout.end();
            outcomes.rejected(
                    message,
                    new Rejection(Reasons.CRASH_LOOP, "It came back unsettled " + delivery.returns() + " times", null));
            return true;
        }
        OptionalLong timeout = Wire.number(message.header(Wire.TIMEOUT));
        if (timeout.isPresent()) {
            message.timeoutNanos =
                    TimeUnit.MILLISECONDS.toNanos(Math.max(0, timeout.getAsLong())) - delivery.waitedNanos();
            long left = message.timeoutNanos - (time.nanoTime() - message.receivedAt());
            if (left <= 0) {
                handlerTimeout.end();
                message.rejection = new Rejection("expired", "Its caller no longer waits", null);
                message.settlement = Settlement.ACK;
                return true;
            }
            message.deadline = time.now().plusNanos(left);
        }
        if (delivery.returns() > 0) {
            handlerTimeout.end();
            outcomes.rejected(
                    message, new Rejection(Reasons.OUTCOME_UNKNOWN, "The request may or may not have run", null));
            return true;
        }
        return false;
    }

    private void conclude(
            List<? extends ReceivedMessage> messages, @Nullable HandlerChain chain, @Nullable Throwable failure) {
        boolean uncounted = false;
        if (failure == null && chain != null && chain.handled) {
            breaker.succeeded();
        } else if (plan.policy().pauseAfterFailures() > 0 && (chain == null || chain.inboxFailure == null)) {
            Throwable cause = failure != null ? failure : messages.get(0).guardFailure;
            uncounted = cause != null && SettlementRules.isRetryable(cause) && breaker.failed(messages.get(0));
        }
        for (ReceivedMessage message : messages) {
            if (message.heldBack) {
                outcomes.postpone(message);
            } else if (message.rejection != null) {
                outcomes.rejected(message, message.rejection);
            } else if (message.guardFailure != null) {
                outcomes.failed(message, message.guardFailure, true, uncounted);
            } else if (chain != null && chain.inboxFailure != null) {
                outcomes.postponed(message, chain.inboxFailure);
            } else if (failure != null) {
                outcomes.failed(message, failure, messages.size() == 1, uncounted);
            } else {
                outcomes.returned(message, requireNonNull(chain));
            }
        }
    }

    /** max-buffered counts a body as it was sent, so a batch of compressed ones could pass it a thousand times. */
    private boolean fitsABatch(ReceivedMessage message) {
        int size = requireNonNull(message.body).bytes().length;
        return size <= message.delivery().body().length
                || size <= plan.spec().limits().maxBuffered() / batchSize();
    }

    private static boolean isFresh(ReceivedMessage message) {
        return message.attempt() == 1 && message.delivery().returns() == 0;
    }
}
