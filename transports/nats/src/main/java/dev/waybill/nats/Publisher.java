package dev.waybill.nats;

import dev.waybill.InvalidMessageException;
import dev.waybill.MessagingException;
import dev.waybill.NoRouteException;
import dev.waybill.TransportUnavailableException;
import dev.waybill.spi.Outgoing;
import io.nats.client.JetStreamApiException;
import io.nats.client.JetStreamStatusException;
import io.nats.client.Message;
import io.nats.client.api.PublishAck;
import io.nats.client.support.JsonParser;
import io.nats.client.support.JsonValue;
import io.nats.client.support.JsonValueUtils;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Publishes events without waiting, and ends each when its stream answers. */
final class Publisher {
    private final Link link;
    private final Map<String, CompletableFuture<Message>> lookups = new ConcurrentHashMap<>();
    private final AtomicInteger unconfirmed = new AtomicInteger();
    private final CountDownLatch quiet = new CountDownLatch(1);
    private volatile boolean closing;

    Publisher(Link link) {
        this.link = link;
    }

    void send(Outgoing event) {
        unconfirmed.incrementAndGet();
        try {
            var unused = link.ask(event.pattern(), HeaderText.of(event), event.body(), event.timeLeft())
                    .whenComplete((ack, failure) -> answered(event, ack, failure));
        } catch (MessagingException e) {
            end(event, e);
        }
    }

    void awaitConfirms(Duration limit) {
        closing = true;
        try {
            var unused = unconfirmed.get() == 0 || quiet.await(limit.toNanos(), TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void answered(Outgoing event, Message ack, @Nullable Throwable failure) {
        if (failure == null) {
            // A refusal begins with its error, so a confirmation needs no parsing.
            end(event, Replies.startsWith(ack.getData(), "{\"stream\":") ? null : refusal(event, ack));
        } else if (failure instanceof JetStreamStatusException) {
            unheard(event);
        } else {
            end(event, Link.failure("confirm an event of '" + event.pattern() + "', but may have it", failure));
        }
    }

    private static @Nullable MessagingException refusal(Outgoing event, Message ack) {
        try {
            var unused = new PublishAck(ack);
            return null;
        } catch (JetStreamApiException e) {
            String message = "NATS refused an event of '" + event.pattern() + "': " + e.getMessage();
            return Refusals.tooLarge(e)
                    ? new InvalidMessageException(message, e)
                    : new TransportUnavailableException(message, e);
        } catch (IOException | RuntimeException e) {
            return new TransportUnavailableException(
                    "Something other than a stream answered an event of '" + event.pattern() + "'");
        }
    }

    /** A stream that is electing a leader does not listen either, and its events must not pass for unwanted. */
    private void unheard(Outgoing event) {
        String pattern = event.pattern();
        try {
            CompletableFuture<Message> lookup = lookups.computeIfAbsent(
                    pattern, subject -> link.ask("$JS.API.STREAM.NAMES", "{\"subject\":\"" + subject + "\"}"));
            var unused = lookup.whenComplete((names, failure) -> {
                lookups.remove(pattern, lookup);
                if (failure == null && namesNoStream(names)) {
                    end(event, event.requiresConsumer() ? new NoRouteException(pattern) : null);
                } else {
                    end(event, new TransportUnavailableException("JetStream is not taking '" + pattern + "' now"));
                }
            });
        } catch (MessagingException e) {
            end(event, e);
        }
    }

    private static boolean namesNoStream(Message names) {
        JsonValue answer = JsonParser.parseUnchecked(names.getData());
        return JsonValueUtils.readValue(answer, "error") == null
                && JsonValueUtils.readStringList(answer, "streams").isEmpty();
    }

    private void end(Outgoing event, @Nullable MessagingException failure) {
        if (failure == null) {
            event.confirm();
        } else {
            event.fail(failure);
        }
        if (unconfirmed.decrementAndGet() == 0 && closing) {
            quiet.countDown();
        }
    }
}
