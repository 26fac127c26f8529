package dev.waybill.rabbitmq;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ShutdownSignalException;
import dev.waybill.MessagingException;
import dev.waybill.NoRouteException;
import dev.waybill.TransportUnavailableException;
import dev.waybill.spi.Outgoing;
import dev.waybill.spi.Transport;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Sends events, requests and replies. Each kind has a channel of its own for each exchange, so that a closed or throttled
 * one holds up no other. One thread sends at a time.
 */
final class Sender {
    private static final int FITS_ANY_SOCKET_BUFFER = 4096;

    private final AmqpConnection connection;
    private final Topology topology;
    private final String exchange;
    private final Transport.Listener listener;
    private final SizeLimit sizeLimit;
    private final Map<ChannelKey, ConfirmedChannel> channels = new ConcurrentHashMap<>();
    private Channel replies;

    /** What shares a channel. A null exchange is the transport's own. */
    private record ChannelKey(Outgoing.Kind kind, @Nullable String exchange) {
        static ChannelKey of(Outgoing message) {
            return new ChannelKey(message.kind(), message.exchange());
        }
    }

    Sender(AmqpConnection connection, Topology topology, String exchange, Transport.Listener listener)
            throws IOException {
        this.connection = connection;
        this.topology = topology;
        this.exchange = exchange;
        this.listener = listener;
        this.sizeLimit = new SizeLimit(connection);
        open(new ChannelKey(Outgoing.Kind.EVENT, null));
        open(new ChannelKey(Outgoing.Kind.REQUEST, null));
        this.replies = connection.channel();
    }

    void send(List<Outgoing> batch) {
        try {
            // Separate channels keep no order between them anyway, so each lane goes in one write.
            Map<ChannelKey, List<Sent>> runs = new LinkedHashMap<>();
            for (Outgoing message : batch) {
                try {
                    Publication publication = Publication.of(message, exchange, connection.frameMax());
                    sizeLimit.check(message.body());
                    runs.computeIfAbsent(ChannelKey.of(message), key -> new ArrayList<>())
                            .add(new Sent(message, publication));
                } catch (MessagingException e) {
                    message.fail(e);
                }
            }
            for (Map.Entry<ChannelKey, List<Sent>> run : runs.entrySet()) {
                write(run.getKey(), run.getValue());
            }
        } catch (IOException | ShutdownSignalException | MessagingException e) {
            TransportUnavailableException failure = AmqpErrors.unavailable("Cannot send to RabbitMQ", e);
            batch.forEach(message -> message.fail(failure));
            throw failure;
        }
    }

    /** A small message cannot block on a socket whose earlier ones have all been read. */
    boolean trySend(Outgoing message, BooleanSupplier copiesConfirmed) {
        long bytes = message.body().length;
        for (Map.Entry<String, String> header : message.headers().entrySet()) {
            bytes += header.getKey().length() + 3L * header.getValue().length();
        }
        return bytes <= FITS_ANY_SOCKET_BUFFER
                && connection.tryExclusively(() -> {
                    boolean quiet = isReady(message) && replies.isOpen() && copiesConfirmed.getAsBoolean();
                    if (quiet) {
                        send(List.of(message));
                    }
                    return quiet;
                });
    }

    void awaitConfirms(long deadline) throws InterruptedException {
        for (ConfirmedChannel channel : channels.values()) {
            channel.awaitConfirms(deadline);
        }
    }

    void failAll(Throwable cause) {
        channels.values().forEach(channel -> channel.failAll(cause));
    }

    /** Whether the message has an open channel, and the broker has answered all that was written on any. */
    private boolean isReady(Outgoing message) {
        for (ConfirmedChannel channel : channels.values()) {
            if (!channel.isIdle()) {
                return false;
            }
        }
        return message.exchange() == null || channels.containsKey(ChannelKey.of(message));
    }

    private void write(ChannelKey key, List<Sent> run) throws IOException {
        if (key.kind() == Outgoing.Kind.REPLY) {
            writeReplies(run);
            return;
        }
        ConfirmedChannel channel = channels.get(key);
        if (channel == null || !channel.isOpen()) {
            if (key.exchange() == null) {
                // A deleted exchange is the usual reason for a closed channel.
                topology.rebind();
            }
            channel = open(key);
        }
        channel.publish(run);
    }

    private void writeReplies(List<Sent> run) throws IOException {
        if (!replies.isOpen()) {
            replies = connection.channel();
        }
        try {
            connection.batch(() -> {
                for (Sent reply : run) {
                    reply.publication().writeTo(replies);
                }
            });
            run.forEach(Sent::stored);
        } catch (ShutdownSignalException e) {
            run.forEach(reply -> reply.failed(AmqpErrors.unavailable("Cannot reply through RabbitMQ", e)));
        }
    }

    private ConfirmedChannel open(ChannelKey key) throws IOException {
        ConfirmedChannel channel = new ConfirmedChannel(connection);
        if (key.kind() == Outgoing.Kind.REQUEST) {
            channel.receiveReplies(listener);
        }
        channels.put(key, channel);
        return channel;
    }

    private final class Sent extends ConfirmedChannel.Pending {
        private final Outgoing message;

        Sent(Outgoing message, Publication publication) {
            super(publication);
            this.message = message;
        }

        @Override
        void stored() {
            message.confirm();
        }

        @Override
        void unroutable() {
            if (message.requiresConsumer()) {
                message.fail(new NoRouteException(message.pattern()));
            } else {
                message.confirm();
                listener.noResponder(message.id());
            }
        }

        @Override
        void failed(TransportUnavailableException failure) {
            message.fail(failure);
        }
    }
}
