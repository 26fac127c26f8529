package dev.waybill.internal.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.waybill.Headers;
import dev.waybill.InvalidMessageException;
import dev.waybill.MessageRemoteException;
import dev.waybill.MessageTimeoutException;
import dev.waybill.MessagingException;
import dev.waybill.TransportUnavailableException;
import dev.waybill.TransportUnsupportedException;
import dev.waybill.internal.codec.Codec;
import dev.waybill.internal.codec.ContentTypes;
import dev.waybill.internal.contract.HeaderParameter;
import dev.waybill.internal.contract.Operation;
import dev.waybill.internal.link.Envelope;
import dev.waybill.spi.Wire;
import dev.waybill.spi.WireMessage;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Turns calls of one client method into messages, and their outcomes into results. */
@SuppressWarnings("FutureReturnValueIgnored") // Every stage and callback ends in what the proxy hands its caller.
final class Invocations {
    private static final byte[] NO_BODY = {};

    private final ClientRoute route;
    private final Operation operation;
    private final @Nullable Sender sender;
    private final Clients.Context context;
    private final @Nullable SendWatch watch;
    private final String contentType;
    private final Map<String, String> ownHeaders;
    private final boolean fixedHeaders;

    Invocations(ClientRoute route, @Nullable Sender sender, Clients.Context context) {
        this.route = route;
        this.sender = sender;
        this.context = context;
        operation = route.method().operation();
        watch = sender == null
                ? null
                : context.watches().apply(operation, sender.link().plan()).orElse(null);
        contentType = ContentTypes.mediaType(operation.contract().content());
        ownHeaders = Map.of(
                Wire.PATTERN,
                operation.pattern(),
                Wire.VERSION,
                Integer.toString(operation.contract().version()));
        fixedHeaders = !operation.request()
                && operation.headers().isEmpty()
                && route.method().headersIndex() < 0
                && context.filters().isEmpty();
    }

    @Nullable
    Object invoke(@Nullable Object[] arguments) {
        if (sender == null) {
            throw new MessagingException("'" + operation.pattern() + "' has no transport; set waybill.transport.url");
        }
        if (operation.request() && !sender.link().plan().capabilities().requestResponse()) {
            throw new TransportUnsupportedException("The " + sender.link().plan()
                    + " has no requests; set waybill.client." + operation.pattern() + ".transport to one that has");
        }
        boolean staged = operation.result().staged();
        try {
            Envelope.Content content = contentOf(arguments);
            return watch == null ? call(sender, content) : watchedCall(sender, content, watch);
        } catch (RuntimeException e) {
            if (staged) {
                return CompletableFuture.failedFuture(e);
            }
            throw e;
        }
    }

    private Envelope.Content contentOf(@Nullable Object[] arguments) {
        Codec codec = route.payload();
        byte[] body =
                codec == null ? NO_BODY : codec.encode(arguments[route.method().payloadIndex()]);
        return new Envelope.Content(
                operation.pattern(), contentType, fixedHeaders ? ownHeaders : headers(arguments), body);
    }

    private @Nullable Object call(Sender to, Envelope.Content content) {
        Call call = sendUnlessDeferred(to, content);
        if (operation.result().staged()) {
            return call == null ? CompletableFuture.completedFuture(null) : stageOf(call);
        }
        return call == null ? null : awaitResult(call);
    }

    private @Nullable Object watchedCall(Sender to, Envelope.Content content, SendWatch by) {
        Map<String, String> headers = new HashMap<>(content.headers());
        SendWatch.Sending sending = by.begin(headers);
        Object result;
        try {
            result = call(to, new Envelope.Content(content.pattern(), contentType, headers, content.body()));
        } catch (RuntimeException | Error e) {
            sending.end(e);
            throw e;
        }
        if (result instanceof CompletableFuture<?> stage) {
            return watchedStage(stage, sending);
        }
        sending.end(null);
        return result;
    }

    private static CompletableFuture<@Nullable Object> watchedStage(
            CompletableFuture<?> stage, SendWatch.Sending sending) {
        CompletableFuture<@Nullable Object> callers = new CompletableFuture<>();
        stage.whenComplete((result, failure) -> {
            sending.end(failure);
            sending.resume(
                    failure == null ? () -> callers.complete(result) : () -> callers.completeExceptionally(failure));
        });
        callers.whenComplete((result, failure) -> stage.cancel(false));
        return callers;
    }

    private @Nullable Call sendUnlessDeferred(Sender to, Envelope.Content content) {
        boolean deferred = !operation.request()
                && to.defer(content, event -> {
                    Call call = send(to, event);
                    return () -> awaitResult(call);
                });
        return deferred ? null : send(to, content);
    }

    private Call send(Sender to, Envelope.Content content) {
        try {
            return to.send(content, operation.request());
        } catch (InterruptedException e) {
            throw interrupted(e);
        }
    }

    private Map<String, String> headers(@Nullable Object[] arguments) {
        Draft draft = new Draft(operation.contract());
        int headersIndex = route.method().headersIndex();
        if (headersIndex >= 0 && arguments[headersIndex] instanceof Headers given) {
            given.asMap().forEach(draft::setHeader);
        }
        for (HeaderParameter header : operation.headers()) {
            String value = header.write(arguments[header.index()]);
            if (value != null) {
                draft.setChecked(header.name(), value);
            }
        }
        context.filters().forEach(filter -> filter.filter(draft));
        return draft.seal(ownHeaders);
    }

    private @Nullable Object awaitResult(Call call) {
        try {
            return resultOf(call.outcome().get());
        } catch (InterruptedException e) {
            call.cancel();
            throw interrupted(e);
        } catch (ExecutionException e) {
            throw fromHere((MessagingException) requireNonNull(e.getCause()));
        }
    }

    private CompletableFuture<@Nullable Object> stageOf(Call call) {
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
        call.outcome()
                .whenComplete((reply, failure) -> context.completions().execute(() -> complete.accept(reply, failure)));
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
        Object value = codec.decode(reply.body(), replyType);
        return optional ? Optional.of(value) : value;
    }

    private MessagingException interrupted(InterruptedException cause) {
        Thread.currentThread().interrupt();
        return new MessagingException("The call to '" + operation.pattern() + "' was interrupted", cause);
    }

    /** A failure was made on another thread, perhaps for many calls; the caller needs its own stack. */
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
