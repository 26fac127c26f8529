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
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Publishes events without waiting, and ends each when its stream answers. An event is confirmed only if a consumer that
 * its stream had before it was published is still there.
 */
final class Publisher {
    /** A bus can send to any number of patterns. */
    private static final int MOST_ROUTES = 10_000;

    private final NatsClient client;
    private final ConsumerDeletions deletions = new ConsumerDeletions();
    private final Map<String, Route> routes = new ConcurrentHashMap<>();
    private final UnconfirmedEvents unconfirmed = new UnconfirmedEvents();
    private final WaitingEvents unsent = new WaitingEvents();
    /** Their stream has confirmed them, but may have dropped them. */
    private final WaitingEvents doubted = new WaitingEvents();

    private volatile boolean closed;

    Publisher(NatsClient client) {
        this.client = client;
    }

    void start() {
        deletions.subscribe(client);
        client.repeat(UnconfirmedEvents.TICK, this::tick);
    }

    void send(Outgoing event) {
        unconfirmed.add(event);
        Route route = route(event);
        Route.State trusted = event.requiresConsumer() ? route.trusted() : null;
        if (unsent.isEmpty() && (trusted != null || !event.requiresConsumer())) {
            publish(event, trusted);
        } else {
            long lookUp = trusted == null && event.requiresConsumer() ? route.lookUp() : 0;
            unsent.add(event, route, () -> tryPublish(event, route, lookUp));
        }
        if (closed) {
            // Its caller had this connection just before it was closed, and no tick is left to end the event.
            failUnconfirmed();
        }
    }

    void awaitConfirms(Duration limit) {
        unconfirmed.awaitNone(limit);
    }

    /** Called once the connection is closed. */
    void failUnconfirmed() {
        closed = true;
        for (Outgoing event : unconfirmed.all()) {
            if (unsent.remove(event)) {
                handBack(event, new NotSentException());
            } else {
                end(
                        event,
                        new TransportUnavailableException("The connection to NATS ended before an event of '"
                                + event.pattern() + "' was confirmed, but a stream may have it"));
            }
        }
    }

    private void handBack(Outgoing event, NotSentException reason) {
        unconfirmed.remove(event);
        event.handBack(reason);
    }

    private Route route(Outgoing event) {
        Route known = routes.get(event.pattern());
        if (known == null && routes.size() >= MOST_ROUTES) {
            // Each is looked up again at its next use. Events in flight keep theirs.
            Set<String> inUse = unconfirmed.all().stream()
                    .flatMap(sent -> Stream.ofNullable(routes.get(sent.pattern())))
                    .map(Route::stream)
                    .collect(Collectors.toSet());
            routes.clear();
            deletions.forgetAllBut(inUse);
        }
        return known != null
                ? known
                : routes.computeIfAbsent(
                        event.pattern(), pattern -> new Route(client, pattern, deletions, this::release));
    }

    private void release() {
        unsent.release();
        doubted.release();
    }

    private void tick() {
        deletions.catchUp();
        for (Outgoing event : unconfirmed.tick()) {
            String which = "event of '" + event.pattern() + "'";
            String silence = ", since NATS did not answer " + route(event).subject()
                    + ". Its stream has no leader, or this user needs the permission to publish there";
            String problem = "No stream answered an " + which + ", but one may have it";
            if (unsent.remove(event)) {
                problem = "An " + which + " was not sent" + silence;
            } else if (doubted.remove(event)) {
                problem = "An " + which + " may have been dropped" + silence;
            }
            end(event, new TransportUnavailableException(problem));
        }
        unsent.repeatLookUps();
        doubted.repeatLookUps();
    }

    /** Returns false while the event must wait. */
    private boolean tryPublish(Outgoing event, Route route, long lookUp) {
        if (!event.requiresConsumer()) {
            publish(event, null);
            return true;
        }
        Route.State state = route.trusted();
        if (state == null) {
            state = route.answer(lookUp);
            if (state == null) {
                return false;
            }
            if (state.consumers() == 0) {
                end(event, new NoRouteException(event.pattern()));
                return true;
            }
        }
        publish(event, state);
        return true;
    }

    /** {@code before} is null if the event needs no consumer. */
    private void publish(Outgoing event, Route.@Nullable State before) {
        try {
            var unused = client.ask(event.pattern(), HeaderText.of(event), event.body(), event.timeLeft())
                    .whenComplete((ack, failure) -> answered(event, before, ack, failure));
        } catch (NotSentException e) {
            handBack(event, e);
        } catch (MessagingException e) {
            end(event, e);
        }
    }

    private void answered(Outgoing event, Route.@Nullable State before, Message ack, @Nullable Throwable failure) {
        try {
            if (failure instanceof JetStreamStatusException) {
                noResponder(event);
            } else if (failure != null) {
                end(
                        event,
                        ServerCalls.failure("confirm an event of '" + event.pattern() + "', but may have it", failure));
            } else if (before != null && before.isConfirmedBy(ack)) {
                confirmed(event, before);
            } else if (before == null && ReplySubjects.startsWith(ack.getData(), "{\"stream\":")) {
                // A refusal begins with its error, so a confirmation needs no parsing.
                end(event, null);
            } else {
                confirmedElsewhere(event, before, parse(event, ack));
            }
        } catch (MessagingException e) {
            end(event, e);
        }
    }

    private void confirmed(Outgoing event, Route.State before) {
        if (before.route().keepsEvents(before)) {
            end(event, null);
        } else {
            // A consumer that is there by now may have been made after the event was dropped.
            verify(
                    event,
                    new TransportUnavailableException("A consumer of the stream '" + before.target().stream()
                            + "' was deleted while an event of '" + event.pattern() + "' was sent, which may be lost"));
        }
    }

    /** Only a confirmation tells that a pattern's stream is an adopted one, or in another domain. */
    private void confirmedElsewhere(Outgoing event, Route.@Nullable State before, PublishAck ack) {
        Route.Target actual = new Route.Target(
                ack.getDomain() == null ? client.api() : NatsSettings.api(ack.getDomain()), ack.getStream());
        if (before == null || before.target().equals(actual)) {
            // The stream is newer than the look-up, and so has a consumer, or it belongs to another account.
            end(event, null);
        } else {
            route(event).redirect(actual);
            verify(event, null);
        }
    }

    private void verify(Outgoing event, @Nullable MessagingException ifConsumed) {
        Route route = route(event);
        long lookUp = route.lookUp();
        doubted.add(event, route, () -> {
            Route.State after = route.answer(lookUp);
            if (after != null) {
                end(event, after.consumers() == 0 ? new NoRouteException(event.pattern()) : ifConsumed);
            }
            return after != null;
        });
    }

    private void noResponder(Outgoing event) {
        String pattern = event.pattern();
        var unused = route(event).lacksStream().thenAccept(unwanted -> {
            if (unwanted) {
                end(event, event.requiresConsumer() ? new NoRouteException(pattern) : null);
            } else {
                end(event, new TransportUnavailableException("JetStream is not taking '" + pattern + "' now"));
            }
        });
    }

    private static PublishAck parse(Outgoing event, Message ack) {
        try {
            return new PublishAck(ack);
        } catch (JetStreamApiException e) {
            String message = "NATS refused an event of '" + event.pattern() + "': " + e.getMessage();
            throw ApiErrors.tooLarge(e)
                    ? new InvalidMessageException(message, e)
                    : new TransportUnavailableException(message, e);
        } catch (IOException | RuntimeException e) {
            throw new TransportUnavailableException("Something other than a stream answered an event of '"
                    + event.pattern() + "'. Is it the pattern of a request?");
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
