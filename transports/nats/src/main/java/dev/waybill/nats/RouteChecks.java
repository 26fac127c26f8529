package dev.waybill.nats;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.nats.client.Message;
import io.nats.client.api.PublishAck;
import io.nats.client.api.RetentionPolicy;
import io.nats.client.api.StreamInfo;
import io.nats.client.support.JsonParser;
import io.nats.client.support.JsonValue;
import io.nats.client.support.JsonValueUtils;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * Asks the server whether an event had a stream and a consumer, where the answer to its publish does not say. Nothing
 * here blocks.
 */
final class RouteChecks {
    private static final long TRUST = TimeUnit.SECONDS.toNanos(1);
    /** Used when the server does not answer, so that a user without the permission to ask is seldom delayed. */
    private static final long BLIND_TRUST = TimeUnit.MINUTES.toNanos(1);

    private final NatsClient client;
    private final Map<String, Long> trustedUntil = new ConcurrentHashMap<>();
    private final Map<String, CompletableFuture<Boolean>> streamChecks = new ConcurrentHashMap<>();
    private final Map<String, CompletableFuture<Boolean>> consumerChecks = new ConcurrentHashMap<>();

    RouteChecks(NatsClient client) {
        this.client = client;
    }

    /** Whether the pattern surely has no stream. One that is electing a leader does not listen either. */
    CompletableFuture<Boolean> lacksStream(String pattern) {
        return shared(
                streamChecks,
                pattern,
                () -> ask("STREAM.NAMES", "{\"subject\":\"" + pattern + "\"}")
                        .thenApply(RouteChecks::namesNoStream)
                        .exceptionally(unanswered -> false));
    }

    /** Whether the pattern's stream was lately seen to keep what it confirms. */
    boolean isTrusted(String pattern) {
        Long until = trustedUntil.get(pattern);
        return until != null && until - System.nanoTime() > 0;
    }

    /** Whether the stream that gave this confirmation surely drops its events, as one does that no consumer wants. */
    CompletableFuture<Boolean> lacksConsumer(String pattern, Message confirmation) {
        return shared(
                consumerChecks,
                pattern,
                () -> ask("STREAM.INFO." + streamOf(confirmation), "")
                        .thenApply(RouteChecks::dropsEvents)
                        .handle((drops, unanswered) -> {
                            if (unanswered == null && drops) {
                                return true;
                            }
                            trustedUntil.put(pattern, System.nanoTime() + (unanswered == null ? TRUST : BLIND_TRUST));
                            return false;
                        }));
    }

    private CompletableFuture<Message> ask(String call, String request) {
        return client.ask("$JS.API." + call, null, request.getBytes(UTF_8), ServerCalls.RETRY_AFTER);
    }

    /** Events that need the same answer at the same time share one question. */
    private static CompletableFuture<Boolean> shared(
            Map<String, CompletableFuture<Boolean>> open, String pattern, Supplier<CompletableFuture<Boolean>> ask) {
        CompletableFuture<Boolean> check = open.computeIfAbsent(pattern, key -> ask.get());
        return check.whenComplete((answer, failure) -> open.remove(pattern, check));
    }

    private static String streamOf(Message confirmation) {
        return ServerCalls.call("confirm an event", () -> new PublishAck(confirmation).getStream());
    }

    private static boolean namesNoStream(Message names) {
        JsonValue answer = JsonParser.parseUnchecked(names.getData());
        return JsonValueUtils.readValue(answer, "error") == null
                && JsonValueUtils.readStringList(answer, "streams").isEmpty();
    }

    private static boolean dropsEvents(Message answer) {
        StreamInfo stream = new StreamInfo(answer);
        return !stream.hasError()
                && stream.getConfiguration().getRetentionPolicy() == RetentionPolicy.Interest
                && stream.getStreamState().getConsumerCount() == 0;
    }
}
