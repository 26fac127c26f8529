package dev.waybill.rabbitmq;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ShutdownSignalException;
import dev.waybill.MessagingException;
import dev.waybill.NoRouteException;
import dev.waybill.TransportUnavailableException;
import dev.waybill.spi.Outgoing;
import dev.waybill.spi.Transport;
import dev.waybill.spi.Wire;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Sends events, requests and replies. Each kind has a channel of its own for each exchange, so that a closed or throttled
 * one holds up no other. One thread sends at a time.
 */
final class Sender {
    /** One message of this size and as many bytes of replies fit the smallest usual socket buffer together. */
    private static final int SMALL_BYTES = 4096;
    /** About what a reply's frames and properties take. */
    private static final int REPLY_OVERHEAD = 256;

    private final AmqpConnection connection;
    private final Bindings bindings;
    private final String exchange;
    private final Transport.Listener listener;
    private final SizeLimit sizeLimit;
    private final Map<ChannelKey, ConfirmedChannel> channels = new ConcurrentHashMap<>();
    /** Replies get no confirm. But the broker reads in order, so a later message's confirm shows that it has read them. */
    private final AtomicLong replyBytesRead = new AtomicLong();

    private volatile long replyBytesWritten;
    private Channel replies;

    /** Messages with equal keys share a channel. A null exchange is the transport's own. */
    private record ChannelKey(Outgoing.Kind kind, @Nullable String exchange) {
        static ChannelKey of(Outgoing message) {
            return new ChannelKey(message.kind(), message.exchange());
        }
    }

    Sender(AmqpConnection connection, Bindings bindings, String exchange, Transport.Listener listener)
            throws IOException {
        this.connection = connection;
        this.bindings = bindings;
        this.exchange = exchange;
        this.listener = listener;
        this.sizeLimit = new SizeLimit(connection);
        open(new ChannelKey(Outgoing.Kind.EVENT, null));
        open(new ChannelKey(Outgoing.Kind.REQUEST, null));
        this.replies = connection.channel();
    }

    void send(List<Outgoing> batch) {
        try {
            // There is no order between channels anyway, so each channel's messages go in one write.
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

    /** A small message cannot block if the broker has read nearly all that was written before it. */
    boolean trySend(Outgoing message, BooleanSupplier publisherIdle) {
        return size(message) <= SMALL_BYTES
                && replyBytesWritten - replyBytesRead.get() <= SMALL_BYTES
                && connection.tryExclusively(() -> {
                    boolean idle = isReady(message) && replies.isOpen() && publisherIdle.getAsBoolean();
                    if (idle) {
                        send(List.of(message));
                    }
                    return idle;
                });
    }

    /** A message that has waited longest on its channel, if any waits. */
    @Nullable
    Object oldestUnconfirmed() {
        return channels.values().stream()
                .flatMap(channel -> channel.oldestUnconfirmed().stream())
                .findFirst()
                .orElse(null);
    }

    void awaitConfirms(long deadline) {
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
        ConfirmedChannel own = channels.get(ChannelKey.of(message));
        // Replacing a channel can block.
        return own == null ? message.exchange() == null : message.kind() != Outgoing.Kind.EVENT || !own.hasRefused();
    }

    private void write(ChannelKey key, List<Sent> run) throws IOException {
        if (key.kind() == Outgoing.Kind.REPLY) {
            writeReplies(run);
            return;
        }
        ConfirmedChannel channel = channels.get(key);
        boolean wasOpen = channel != null && channel.isOpen();
        // A channel for requests stays, since their replies come back on it.
        if (channel != null && key.kind() == Outgoing.Kind.EVENT) {
            channel.closeIfRefusing();
        }
        if (channel == null || !channel.isOpen()) {
            if (!wasOpen && key.exchange() == null) {
                // A deleted exchange is the usual reason for a closed channel.
                bindings.restore();
            }
            channel = open(key);
        }
        long repliesBefore = replyBytesWritten;
        for (Sent sent : run) {
            sent.replyBytesBefore = repliesBefore;
        }
        channel.publish(run);
    }

    private void writeReplies(List<Sent> run) throws IOException {
        if (!replies.isOpen()) {
            replies = connection.channel();
        }
        long written = replyBytesWritten;
        for (Sent reply : run) {
            written += size(reply.message) + reply.publication().routingKey().length() + REPLY_OVERHEAD;
        }
        replyBytesWritten = written;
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

    private static long size(Outgoing message) {
        return message.body().length + Wire.encodedSizeBound(message.headers(), 0);
    }

    private final class Sent extends ConfirmedChannel.Pending {
        private final Outgoing message;
        private long replyBytesBefore;

        Sent(Outgoing message, Publication publication) {
            super(publication);
            this.message = message;
        }

        @Override
        void stored() {
            noteRepliesRead();
            message.confirm();
        }

        @Override
        void unroutable() {
            noteRepliesRead();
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

        private void noteRepliesRead() {
            if (replyBytesBefore > replyBytesRead.get()) {
                replyBytesRead.accumulateAndGet(replyBytesBefore, Math::max);
            }
        }
    }
}
