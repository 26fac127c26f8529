package dev.waybill.internal.dispatch;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.waybill.Batch;
import dev.waybill.DeliveryChain;
import dev.waybill.DeliveryGuard;
import dev.waybill.InboundMessage;
import dev.waybill.InvalidMessageException;
import dev.waybill.Reasons;
import dev.waybill.internal.codec.Codec;
import dev.waybill.internal.content.Body;
import dev.waybill.internal.contract.HeaderParameter;
import dev.waybill.internal.contract.Result;
import dev.waybill.spi.Failures;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Takes one message, or one batch, through middleware, guards and decoding to its handler. */
final class HandlerChain implements DeliveryChain {
    private final Route route;
    private final boolean ordered;
    private final List<? extends ReceivedMessage> messages;
    private final DeliveryScope scope;
    private final Deduplicator deduplicator;
    private final HandlerTimeout handlerTimeout;
    private final SettlementRules outcomes;
    private @Nullable Throwable logged;
    private int position;
    private boolean invoked;

    /** Whether middleware let the delivery through. */
    boolean reached;
    /** Whether the handler returned. */
    boolean handled;
    /** Why the inbox could not let the handler run. Kept here, so that middleware cannot swallow it. */
    @Nullable
    Exception inboxFailure;

    /** The encoded reply; null for one with no value. */
    byte @Nullable [] reply;

    HandlerChain(
            Route route,
            boolean ordered,
            List<? extends ReceivedMessage> messages,
            DeliveryScope scope,
            Deduplicator deduplicator,
            HandlerTimeout handlerTimeout,
            SettlementRules outcomes) {
        this.outcomes = outcomes;
        this.handlerTimeout = handlerTimeout;
        this.deduplicator = deduplicator;
        this.route = route;
        this.ordered = ordered;
        this.messages = messages;
        this.scope = scope;
    }

    @Override
    public List<InboundMessage> messages() {
        return Collections.unmodifiableList(messages);
    }

    @Override
    public void proceed() throws Exception {
        int step = position++;
        try {
            if (step == route.middleware().size()) {
                handle();
            } else {
                route.middleware().get(step).apply(scope).around(this);
            }
        } catch (Exception | Error e) {
            log(e);
            throw e;
        } finally {
            position--;
        }
    }

    boolean hasLogged(Throwable failure) {
        return logged != null && Failures.causes(failure).contains(logged);
    }

    /** Logs a failure at once, while the MDC that middleware has set is still in place. */
    private void log(Throwable failure) {
        HandlerTimeout.Interruption interruption = handlerTimeout.interruption();
        if (interruption != HandlerTimeout.Interruption.ABANDONED && inboxFailure == null && !hasLogged(failure)) {
            logged = failure;
            outcomes.log(
                    messages,
                    interruption == HandlerTimeout.Interruption.TIMED_OUT ? outcomes.timeout(failure) : failure);
        }
    }

    private void handle() throws Exception {
        reached = true;
        @Nullable
        Object[] arguments = new Object[route.method().operation().method().getParameterCount()];
        List<? extends ReceivedMessage> admitted = messages;
        if (route.takesBatches()) {
            admitted = admitBatch(arguments);
        } else if (!admits(messages.get(0), arguments)) {
            return;
        }
        if (!admitted.isEmpty()) {
            runOnce(admitted, arguments);
            handled = true;
        }
    }

    private void runOnce(List<? extends ReceivedMessage> admitted, @Nullable Object[] arguments) throws Exception {
        invoked = false;
        inboxFailure = null;
        try {
            deduplicator.run(admitted, fresh -> invoke(fresh, arguments));
        } catch (Exception e) {
            inboxFailure = invoked ? null : e;
            throw e;
        }
    }

    private void invoke(List<? extends ReceivedMessage> fresh, @Nullable Object[] arguments) throws Exception {
        switch (route.method().shape()) {
            case NONE -> {}
            case PAYLOAD -> arguments[0] = fresh.get(0).payload;
            case CONTEXT -> arguments[0] = fresh.get(0);
            case BATCH -> arguments[0] = (Batch<Object>) () -> Collections.unmodifiableList(fresh);
        }
        invoked = true;
        reply = encode(route.invoker().invoke(arguments, scope));
        if (handlerTimeout.interruption() != HandlerTimeout.Interruption.NONE) {
            // Its work may be half done, and a transaction around it must not commit.
            throw new InterruptedException("The handler returned after it was interrupted");
        }
    }

    private List<ReceivedMessage> admitBatch(@Nullable Object[] arguments) {
        List<ReceivedMessage> admitted = new ArrayList<>(messages.size());
        Set<@Nullable String> failedKeys = new HashSet<>();
        for (ReceivedMessage message : messages) {
            message.heldBack = !failedKeys.isEmpty() && failedKeys.contains(message.key());
            if (message.heldBack) {
                continue;
            }
            if (admitsFromBatch(message, arguments)) {
                admitted.add(message);
            } else if (ordered && message.guardFailure != null) {
                failedKeys.add(message.key());
            }
        }
        return admitted;
    }

    /** A guard that throws fails its own message alone. */
    private boolean admitsFromBatch(ReceivedMessage message, @Nullable Object[] arguments) {
        try {
            message.guardFailure = null;
            return admits(message, arguments);
        } catch (RuntimeException | Error e) {
            message.guardFailure = e;
            outcomes.log(List.of(message), e);
            return false;
        }
    }

    private boolean admits(ReceivedMessage message, @Nullable Object[] arguments) {
        message.rejection = null;
        for (Function<DeliveryScope, DeliveryGuard> guard : route.guards()) {
            if (!guard.apply(scope).allows(message)) {
                message.rejection = new Rejection(Reasons.DENIED, "A guard denied the message", null);
                return false;
            }
        }
        try {
            Codec codec = route.payload();
            if (codec != null) {
                Body body = requireNonNull(message.body);
                message.payload = codec.decode(body.bytes(), body.mediaType());
                message.payloadId = codec.idOf(message.payload);
                message.keyBy(codec.keyOf(message.payload));
            }
            for (HeaderParameter header : route.method().operation().headers()) {
                arguments[header.index()] = header.read(message);
            }
        } catch (InvalidMessageException e) {
            message.rejection = Rejection.invalid(Reasons.INVALID_PAYLOAD, e);
            return false;
        }
        if (deduplicator.needsIds() && requireNonNullElse(message.id(), "").isBlank()) {
            message.rejection = new Rejection(
                    Reasons.MISSING_ID,
                    "The queue has an inbox, which needs an id to tell repeats; send waybill-id, mark a payload property"
                            + " @MessageId, or name a header in the queue's id-header",
                    null);
            return false;
        }
        return true;
    }

    /** Runs inside the scope, where the result's lazy parts can still load. */
    private byte @Nullable [] encode(@Nullable Object returned) throws Exception {
        Result result = route.method().operation().result();
        Object value = result.staged()
                ? outcomeOf((CompletionStage<?>) requireNonNull(returned, "The handler returned null, not a stage"))
                : returned;
        if (result.optional() && value instanceof Optional<?> optional) {
            if (optional.isEmpty()) {
                return null;
            }
            value = optional.get();
        }
        Codec codec = route.reply();
        return codec == null ? null : codec.encode(value);
    }

    /** Waiting here keeps the worker, scope and lease for as long as the stage is pending. */
    private static @Nullable Object outcomeOf(CompletionStage<?> stage) throws Exception {
        CompletableFuture<?> future = stage.toCompletableFuture();
        try {
            return future.get();
        } catch (InterruptedException e) {
            future.cancel(true);
            throw e;
        } catch (ExecutionException e) {
            throw Failures.unwrap(e);
        }
    }
}
