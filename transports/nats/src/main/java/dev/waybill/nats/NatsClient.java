package dev.waybill.nats;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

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
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One connection, and the ways to write to it and to subscribe. */
final class NatsClient {

    private final Connector connector;
    private volatile @Nullable Connection connection;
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

    /** Starts a thread for subscriptions. Its queue is unbounded, since no handler blocks and a drop would be silent. */
    Dispatcher subscribe(List<String> subjects, @Nullable String group, MessageHandler handler) {
        return ServerCalls.call("subscribe to " + subjects, () -> {
            Connection open = connection();
            Dispatcher dispatcher = open.createDispatcher(handler);
            dispatcher.setPendingLimits(0, 0);
            try {
                open.clearLastError();
                for (String subject : subjects) {
                    var unused = group == null ? dispatcher.subscribe(subject) : dispatcher.subscribe(subject, group);
                }
                open.flush(ServerCalls.TIMEOUT);
                String error = requireNonNullElse(open.getLastError(), "");
                if (subjects.stream().anyMatch(subject -> error.contains("Subscription to \"" + subject + "\""))) {
                    throw new MessagingException("NATS refused a subscription: " + error);
                }
                return dispatcher;
            } catch (TimeoutException | InterruptedException | MessagingException e) {
                open.closeDispatcher(dispatcher);
                throw e;
            }
        });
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

    /** Runs a task that does not block, until the link is closed. */
    void repeat(Duration pause, Runnable task) {
        var unused = ServerCalls.call("start a timer", () -> connector.repeat(pause, task));
    }

    void close(Duration grace) {
        closed = true;
        Connection open = connection;
        boolean interrupted = Thread.interrupted();
        try {
            if (open != null) {
                try {
                    // To the client, no time means for ever.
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
