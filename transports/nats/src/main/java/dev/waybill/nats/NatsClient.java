package dev.waybill.nats;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waybill.InvalidMessageException;
import dev.waybill.MessagingException;
import dev.waybill.spi.Transport;
import io.nats.client.Connection;
import io.nats.client.Message;
import io.nats.client.MessageHandler;
import io.nats.client.api.PublishAck;
import io.nats.client.impl.Headers;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A transport's connection, and the ways to write to it and to subscribe. */
final class NatsClient {
    private final NatsSettings settings;
    private final ConnectionSwitch connections;
    private final String api;
    private final PullBudget pullBudget = new PullBudget();

    NatsClient(NatsSettings settings, AtomicInteger firstServer) {
        this.settings = settings;
        connections = new ConnectionSwitch(settings, firstServer);
        api = NatsSettings.api(settings.domain());
    }

    void open(Transport.Listener listener) {
        connections.open(listener);
    }

    boolean hasOtherServers() {
        return settings.hosts().size() > 1;
    }

    /** A connector, not yet connected, to the server that would replace this one. Its caller closes it. */
    Connector toNextServer() {
        return new Connector(settings, settings.logins().get(), new AtomicInteger(connections.nextServer()));
    }

    /** The connection for now. Whatever must outlast it is {@linkplain #attach attached}. */
    Connection connection() {
        return connections.current().connection();
    }

    boolean isAlive() {
        return connections.isAlive();
    }

    /** How the subjects of the JetStream API start. */
    String api() {
        return api;
    }

    ReplySubjects replies() {
        return settings.replies();
    }

    PullBudget pullBudget() {
        return pullBudget;
    }

    Runnable attach(ConnectionSwitch.Attachment attachment) {
        return connections.attach(attachment);
    }

    /** The listener is given each {@code -ERR} line, and must not block. */
    void onServerError(Consumer<String> listener) {
        var unused = attach(connector -> {
            connector.errorListeners().add(listener);
            return () -> {};
        });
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

    /** See {@link Subscriber#subscribe(List, String, MessageHandler, Consumer)}. */
    Runnable subscribe(
            List<String> subjects,
            @Nullable String group,
            MessageHandler handler,
            Consumer<MessagingException> onRevoked) {
        return attach(connector -> new Subscriber(connector).subscribe(subjects, group, handler, onRevoked));
    }

    /** Runs a task that may block. It throws once the client is closed. */
    void inBackground(Runnable task) {
        ServerCalls.call("start a task", () -> {
            connections.current().threads().inBackground(task);
            return this;
        });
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
            inBackground(flush);
        } catch (MessagingException ended) {
            onFailure.accept(ended);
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
        var unused = attach(connector -> connector.threads().repeat(pause, task));
    }

    void close(Duration grace) {
        connections.close(grace);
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
            if (open.getStatus() == Connection.Status.CONNECTED) {
                throw ServerCalls.failure("send", e);
            }
            connections.reportIfLost();
            throw new NotSentException();
        } finally {
            ServerCalls.restore(interrupted);
        }
    }
}
