package dev.waybill.nats;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waybill.InvalidMessageException;
import dev.waybill.MessagingException;
import dev.waybill.TransportUnavailableException;
import dev.waybill.spi.Transport;
import io.nats.client.Connection;
import io.nats.client.Dispatcher;
import io.nats.client.Message;
import io.nats.client.MessageHandler;
import io.nats.client.api.PublishAck;
import io.nats.client.impl.Headers;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One connection, and the ways to write to it and to subscribe. */
final class NatsClient {

    private static final Duration LONGEST_DRAIN = Duration.ofSeconds(1);

    private final Connector connector;
    private volatile @Nullable Connection connection;
    private final List<Future<?>> timers = new CopyOnWriteArrayList<>();
    private volatile boolean closed;

    NatsClient(Connector connector) {
        this.connector = connector;
    }

    void open(Transport.Listener listener) {
        Connection opened = connector.connect();
        connection = opened;
        Runnable check = () -> {
            if (!closed && opened.getStatus() != Connection.Status.CONNECTED) {
                listener.lost(connector.loss());
            }
        };
        opened.addConnectionListener((ignored, event) -> check.run());
        check.run();
    }

    Connection connection() {
        Connection open = connection;
        if (open == null || closed) {
            throw new TransportUnavailableException("The connection to NATS is not open");
        }
        return open;
    }

    boolean isAlive() {
        Connection open = connection;
        return open != null
                && open.getStatus() == Connection.Status.CONNECTED
                && !connector.hasLostAThread()
                && timers.stream().noneMatch(Future::isDone);
    }

    /** The listener is given each {@code -ERR} line, and must not block. */
    void onServerError(Consumer<String> listener) {
        connector.errorListeners().add(listener);
    }

    long maxPayload() {
        return connection().getMaxPayload();
    }

    /** Queues a message for the socket, without blocking. */
    void publish(String subject, @Nullable String replyTo, @Nullable Headers headers, byte[] body) {
        write(headers, body, open -> {
            open.publish(subject, replyTo, headers, body);
            return subject;
        });
    }

    CompletableFuture<Message> ask(String subject, @Nullable Headers headers, byte[] body, Duration timeout) {
        return write(headers, body, open -> open.requestWithTimeout(subject, headers, body, timeout));
    }

    CompletableFuture<Message> ask(String subject, String text) {
        return ask(subject, null, text.getBytes(UTF_8), ServerCalls.TIMEOUT);
    }

    /** Writes to a stream, and completes with the sequence number once it is stored. */
    CompletableFuture<Long> store(String subject, @Nullable Headers headers, byte[] body) {
        return ask(subject, headers, body, ServerCalls.TIMEOUT)
                .thenApply(ack -> ServerCalls.call("store to " + subject, () -> new PublishAck(ack).getSeqno()));
    }

    /**
     * Subscribes on a thread of its own, and returns what unsubscribes. That thread's queue is unbounded, since no handler
     * blocks and a drop would be silent. A refusal is thrown, and a later revocation goes to {@code onRevoked}.
     */
    Runnable subscribe(
            List<String> subjects,
            @Nullable String group,
            MessageHandler handler,
            Consumer<MessagingException> onRevoked) {
        SubscriptionErrors errors = new SubscriptionErrors(subjects);
        Dispatcher dispatcher = ServerCalls.call("subscribe to " + subjects, () -> {
            Connection open = connection();
            Dispatcher started = open.createDispatcher(handler);
            try {
                started.setPendingLimits(0, 0);
                connector.errorListeners().add(errors);
                for (String subject : subjects) {
                    var unused = group == null ? started.subscribe(subject) : started.subscribe(subject, group);
                }
                open.flush(ServerCalls.TIMEOUT);
                connector.awaitCallbacks();
                errors.confirm(onRevoked);
                return started;
            } catch (Exception | Error e) {
                connector.errorListeners().remove(errors);
                open.closeDispatcher(started);
                throw e;
            }
        });
        return () -> {
            connector.errorListeners().remove(errors);
            // Unlike a plain unsubscribe, a drain still delivers what the server had already sent.
            ServerCalls.call(
                    "unsubscribe",
                    () -> dispatcher.drain(LONGEST_DRAIN).get(LONGEST_DRAIN.toMillis(), TimeUnit.MILLISECONDS));
        };
    }

    /** Runs the action on another thread, once the server has read all that was published so far. */
    void afterFlush(Runnable action, Consumer<MessagingException> onFailure) {
        Runnable flush = () -> {
            try {
                // With no limit: a slow link may need long, and the heartbeat ends a dead one.
                ServerCalls.call("take what was sent", () -> {
                    connection().flush(Duration.ZERO);
                    return this;
                });
                action.run();
            } catch (MessagingException e) {
                onFailure.accept(e);
            }
        };
        try {
            connector.inBackground(flush);
        } catch (RejectedExecutionException ended) {
            onFailure.accept(connector.loss());
        }
    }

    /** Returns once all that the server had sent so far has arrived. */
    void roundTrip() {
        boolean interrupted = Thread.interrupted();
        try {
            ServerCalls.call("answer a ping", () -> {
                connection().flush(ServerCalls.TIMEOUT);
                return this;
            });
        } finally {
            ServerCalls.restore(interrupted);
        }
    }

    /** Runs a task that does not block, until the client is closed. */
    void repeat(Duration pause, Runnable task) {
        timers.add(ServerCalls.call("start a timer", () -> connector.repeat(pause, task)));
    }

    void close(Duration grace) {
        closed = true;
        Connection open = connection;
        boolean interrupted = Thread.interrupted();
        try {
            if (open != null) {
                try {
                    // The client takes a zero timeout as no limit.
                    if (grace.toMillis() > 0) {
                        open.flush(grace);
                    }
                } finally {
                    open.close();
                }
            }
        } catch (InterruptedException e) {
            interrupted = true;
        } catch (TimeoutException | IllegalStateException ignored) {
            // What was not written is lost with the connection, as the grace allows.
        } finally {
            connector.close();
            ServerCalls.restore(interrupted);
        }
    }

    private <T> T write(@Nullable Headers headers, byte[] body, Function<Connection, T> write) {
        Connection open = connection();
        long size = body.length + (headers == null || headers.isEmpty() ? 0L : headers.serializedLength());
        if (size > open.getMaxPayload()) {
            throw new InvalidMessageException("The message has " + size
                    + " bytes with its headers, and the NATS server's max_payload is " + open.getMaxPayload());
        }
        // The client silently discards what an interrupted thread publishes.
        boolean interrupted = Thread.interrupted();
        try {
            return write.apply(open);
        } catch (IllegalStateException e) {
            throw ServerCalls.failure("send", e);
        } finally {
            ServerCalls.restore(interrupted);
        }
    }
}
