package dev.waybill.nats;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.waybill.InvalidMessageException;
import dev.waybill.MessagingException;
import dev.waybill.TransportUnavailableException;
import dev.waybill.spi.Transport;
import io.nats.client.Connection;
import io.nats.client.Dispatcher;
import io.nats.client.JetStreamApiException;
import io.nats.client.Message;
import io.nats.client.MessageHandler;
import io.nats.client.api.PublishAck;
import io.nats.client.impl.Headers;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One connection, with the client's many kinds of failure turned into the seam's. */
final class Link {
    static final Duration PATIENCE = Duration.ofSeconds(10);

    private final Dialer dialer;
    private volatile @Nullable Connection connection;
    private volatile boolean closed;

    Link(Dialer dialer) {
        this.dialer = dialer;
    }

    void open(Transport.Listener listener) {
        Connection opened = dialer.dial();
        connection = opened;
        Runnable check = () -> {
            if (!closed && opened.getStatus() != Connection.Status.CONNECTED) {
                listener.lost(dialer.loss());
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
        return ask(subject, null, text.getBytes(UTF_8), PATIENCE);
    }

    /** Writes to a stream, and completes with the sequence number once it is stored. */
    CompletableFuture<Long> store(String subject, @Nullable Headers headers, byte[] body) {
        return ask(subject, headers, body, PATIENCE)
                .thenApply(ack -> call("store to " + subject, () -> new PublishAck(ack).getSeqno()));
    }

    /** Starts a thread for subscriptions. Its queue is unbounded, since no handler blocks and a drop would be silent. */
    Dispatcher subscribe(List<String> subjects, @Nullable String group, MessageHandler handler) {
        return call("subscribe to " + subjects, () -> {
            Connection open = connection();
            Dispatcher dispatcher = open.createDispatcher(handler);
            dispatcher.setPendingLimits(0, 0);
            try {
                open.clearLastError();
                for (String subject : subjects) {
                    var unused = group == null ? dispatcher.subscribe(subject) : dispatcher.subscribe(subject, group);
                }
                open.flush(PATIENCE);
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
            dialer.close();
            restore(interrupted);
        }
    }

    /** Waits through interrupts: the wait is bounded, and giving up would leave a settlement half done. */
    static <T> T await(String what, CompletableFuture<T> answer) {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        boolean interrupted = false;
        try {
            while (true) {
                try {
                    return answer.get(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
                } catch (InterruptedException e) {
                    interrupted = true;
                } catch (ExecutionException | TimeoutException | CancellationException e) {
                    throw failure(what, e instanceof ExecutionException ? requireNonNullElse(e.getCause(), e) : e);
                }
            }
        } finally {
            restore(interrupted);
        }
    }

    static <T> T call(String what, Callable<T> call) {
        try {
            return call.call();
        } catch (Exception e) {
            restore(e instanceof InterruptedException);
            throw failure(what, e);
        }
    }

    static MessagingException failure(String what, Throwable cause) {
        if (cause instanceof MessagingException known) {
            return known;
        }
        String message = "NATS could not " + what + ": " + requireNonNullElse(cause.getMessage(), cause.toString());
        boolean lasting = cause instanceof IllegalArgumentException
                || (cause instanceof JetStreamApiException refusal && !Refusals.mayPass(refusal));
        return lasting ? new MessagingException(message, cause) : new TransportUnavailableException(message, cause);
    }

    static void restore(boolean interrupted) {
        if (interrupted) {
            Thread.currentThread().interrupt();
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
            throw failure("send", e);
        } finally {
            restore(interrupted);
        }
    }
}
