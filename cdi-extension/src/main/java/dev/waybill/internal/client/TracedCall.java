package dev.waybill.internal.client;

import dev.waybill.internal.connection.OutgoingMessage;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Makes a call under a {@link SendTracer}. */
@SuppressWarnings("FutureReturnValueIgnored") // The callbacks end in the stage that the caller gets.
final class TracedCall {
    private TracedCall() {}

    static @Nullable Object make(
            SendTracer tracer,
            OutgoingMessage.Content content,
            Function<OutgoingMessage.Content, @Nullable Object> call) {
        Map<String, String> headers = new HashMap<>(content.headers());
        SendTracer.Sending sending = tracer.begin(headers);
        Object result;
        try {
            result = call.apply(new OutgoingMessage.Content(
                    content.id(), content.pattern(), content.contentType(), headers, content.body()));
        } catch (RuntimeException | Error e) {
            sending.end(e);
            throw e;
        }
        if (result instanceof CompletableFuture<?> stage) {
            return tracedStage(stage, sending);
        }
        sending.end(null);
        return result;
    }

    private static CompletableFuture<@Nullable Object> tracedStage(
            CompletableFuture<?> stage, SendTracer.Sending sending) {
        CompletableFuture<@Nullable Object> callers = new CompletableFuture<>();
        stage.whenComplete((result, failure) -> {
            sending.end(failure);
            sending.resume(
                    failure == null ? () -> callers.complete(result) : () -> callers.completeExceptionally(failure));
        });
        callers.whenComplete((result, failure) -> stage.cancel(false));
        return callers;
    }
}
