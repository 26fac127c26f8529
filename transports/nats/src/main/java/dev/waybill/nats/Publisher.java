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
import java.io.IOException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Publishes events without waiting, and ends each when its stream answers. */
final class Publisher {
    private final NatsClient client;
    private final RouteChecks routes;
    private final UnconfirmedEvents unconfirmed = new UnconfirmedEvents();

    Publisher(NatsClient client) {
        this.client = client;
        routes = new RouteChecks(client);
    }

    void start() {
        client.repeat(
                UnconfirmedEvents.TICK,
                () -> unconfirmed
                        .tick()
                        .forEach(event -> end(
                                event,
                                new TransportUnavailableException("No stream answered an event of '" + event.pattern()
                                        + "', but one may have it"))));
    }

    void send(Outgoing event) {
        unconfirmed.add(event);
        try {
            var unused = client.ask(event.pattern(), HeaderText.of(event), event.body(), event.timeLeft())
                    .whenComplete((ack, failure) -> answered(event, ack, failure));
        } catch (MessagingException e) {
            end(event, e);
        }
    }

    void awaitConfirms(Duration limit) {
        unconfirmed.awaitNone(limit);
    }

    private void answered(Outgoing event, Message ack, @Nullable Throwable failure) {
        try {
            if (failure instanceof JetStreamStatusException) {
                noResponder(event);
            } else if (failure != null) {
                end(
                        event,
                        ServerCalls.failure("confirm an event of '" + event.pattern() + "', but may have it", failure));
            } else if (ReplySubjects.startsWith(ack.getData(), "{\"stream\":")) {
                // A refusal begins with its error, so a confirmation needs no parsing.
                confirmed(event, ack);
            } else {
                end(event, refusal(event, ack));
            }
        } catch (MessagingException e) {
            end(event, e);
        }
    }

    private void confirmed(Outgoing event, Message ack) {
        if (!event.requiresConsumer() || routes.isTrusted(event.pattern())) {
            end(event, null);
        } else {
            var unused = routes.lacksConsumer(event.pattern(), ack)
                    .thenAccept(dropped -> end(event, dropped ? new NoRouteException(event.pattern()) : null));
        }
    }

    private void noResponder(Outgoing event) {
        String pattern = event.pattern();
        var unused = routes.lacksStream(pattern).thenAccept(unwanted -> {
            if (unwanted) {
                end(event, event.requiresConsumer() ? new NoRouteException(pattern) : null);
            } else {
                end(event, new TransportUnavailableException("JetStream is not taking '" + pattern + "' now"));
            }
        });
    }

    private static @Nullable MessagingException refusal(Outgoing event, Message ack) {
        try {
            var unused = new PublishAck(ack);
            return null;
        } catch (JetStreamApiException e) {
            String message = "NATS refused an event of '" + event.pattern() + "': " + e.getMessage();
            return ApiErrors.tooLarge(e)
                    ? new InvalidMessageException(message, e)
                    : new TransportUnavailableException(message, e);
        } catch (IOException | RuntimeException e) {
            return new TransportUnavailableException(
                    "Something other than a stream answered an event of '" + event.pattern() + "'");
        }
    }

    private void end(Outgoing event, @Nullable MessagingException failure) {
        if (failure == null) {
            event.confirm();
        } else {
            event.fail(failure);
        }
        unconfirmed.remove(event);
    }
}
