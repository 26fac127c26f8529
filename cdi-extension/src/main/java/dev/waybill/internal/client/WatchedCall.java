package dev.waybill.internal.client;

import dev.waybill.internal.link.Envelope;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Makes a call under a {@link SendWatch}. */
@SuppressWarnings("FutureReturnValueIgnored") // The callbacks end in the stage that the caller gets.
final class WatchedCall {
    private WatchedCall() {}

    static @Nullable Object make(
            SendWatch watch, Envelope.Content content, Function<Envelope.Content, @Nullable Object> call) {
        Map<String, String> headers = new HashMap<>(content.headers());
        SendWatch.Sending sending = watch.begin(headers);
        Object result;
        try {
            result = call.apply(new Envelope.Content(
                    content.id(), content.pattern(), content.contentType(), headers, content.body()));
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
}
