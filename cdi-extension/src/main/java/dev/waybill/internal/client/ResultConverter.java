package dev.waybill.internal.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.waybill.InvalidMessageException;
import dev.waybill.MessageRemoteException;
import dev.waybill.MessageTimeoutException;
import dev.waybill.MessagingException;
import dev.waybill.TransportUnavailableException;
import dev.waybill.internal.codec.Codec;
import dev.waybill.internal.content.Body;
import dev.waybill.internal.contract.Operation;
import dev.waybill.internal.threads.PropagatedHeaders;
import dev.waybill.spi.Wire;
import dev.waybill.spi.WireMessage;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Turns the outcomes of one client method's calls into what it returns or throws. */
final class ResultConverter {
    private final ClientRoute route;
    private final Operation operation;
    private final long maxReplySize;
    private final Executor completions;

    /** {@code maxReplySize} bounds what a compressed reply expands to. */
    ResultConverter(ClientRoute route, long maxReplySize, Executor completions) {
        this.maxReplySize = maxReplySize;
        this.route = route;
        this.operation = route.method().operation();
        this.completions = completions;
    }

    @Nullable
    Object await(PendingCall call) {
        try {
            return resultOf(call.outcome().get());
        } catch (InterruptedException e) {
            call.cancel();
            throw interrupted(e);
        } catch (ExecutionException e) {
            throw fromHere((MessagingException) requireNonNull(e.getCause()));
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The callbacks end in the returned stage.
    CompletableFuture<@Nullable Object> stageOf(PendingCall call) {
        CompletableFuture<@Nullable Object> stage = new CompletableFuture<>();
        BiConsumer<@Nullable WireMessage, @Nullable Throwable> complete = (reply, failure) -> {
            try {
                if (failure == null) {
                    stage.complete(resultOf(reply));
                } else {
                    stage.completeExceptionally(failure);
                }
            } catch (RuntimeException | Error e) {
                stage.completeExceptionally(e);
            }
        };
        if (call.outcome().isDone()) {
            call.outcome().whenComplete(complete);
            return stage;
        }
        Executor callbacks = PropagatedHeaders.carriedTo(completions);
        call.outcome().whenComplete((reply, failure) -> callbacks.execute(() -> complete.accept(reply, failure)));
        stage.whenComplete((result, failure) -> {
            if (!call.outcome().isDone()) {
                call.cancel();
            }
        });
        return stage;
    }

    private @Nullable Object resultOf(@Nullable WireMessage reply) {
        if (reply == null) {
            return null;
        }
        String code = reply.header(Wire.ERROR_CODE);
        if (code != null) {
            throw new MessageRemoteException(code, new String(reply.body(), UTF_8));
        }
        boolean optional = operation.result().optional();
        Codec codec = route.reply();
        String replyType = reply.header(Wire.CONTENT_TYPE);
        if (codec == null || (replyType == null && reply.body().length == 0)) {
            if (codec != null && !optional) {
                throw new InvalidMessageException(
                        "The reply to '" + operation.pattern() + "' has no value; return an Optional to accept that");
            }
            return optional ? Optional.empty() : null;
        }
        Object value = Body.decode(reply.body(), reply, codec, maxReplySize);
        return optional ? Optional.of(value) : value;
    }

    MessagingException interrupted(InterruptedException cause) {
        Thread.currentThread().interrupt();
        return new MessagingException("The call to '" + operation.pattern() + "' was interrupted", cause);
    }

    /** Copies a failure that another thread made, perhaps for many calls, so that it has the caller's stack trace. */
    private static MessagingException fromHere(MessagingException failure) {
        String message = String.valueOf(failure.getMessage());
        if (failure instanceof MessageTimeoutException) {
            return new MessageTimeoutException(message);
        }
        return failure instanceof TransportUnavailableException
                ? new TransportUnavailableException(message, failure.getCause())
                : failure;
    }
}
